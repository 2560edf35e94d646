#include "track/migration.h"

#include "capture/definition.h"
#include "capture/hidden.h"
#include "rules/order.h"
#include "rules/renames.h"
#include "rules/rules.h"
#include "schema/install.h"
#include "scope/events.h"
#include "track/track.h"

/* A table in our care, as it stood before the script. */
typedef struct Snapshot {
  const char *table;
  const char *fingerprint; /* NULL if the table was gone */
  struct Snapshot *next;
} Snapshot;

static Names tables_in_care(Call *call) {
  return query_names(call, SQL(tables_in_care), "");
}

Migration *migration_begin(Call *call) {
  Migration *migration = call_alloc(call, sizeof *migration);
  if (!migration) return NULL;
  migration->schema = call->schema;
  migration->installed = schema_begin_write_if_present(call);
  if (!migration->installed) return call_ok(call) ? migration : NULL;

  for (const Name *table = tables_in_care(call).first; table; table = table->next) {
    const char *fingerprint = query_text(call, SQL(table_fingerprint), "t", table->text);
    Snapshot *snapshot = call_alloc(call, sizeof *snapshot);
    if (!snapshot) break;
    *snapshot = (Snapshot){table->text, fingerprint, migration->snapshots};
    migration->snapshots = snapshot;
  }
  renames_follow_all(call); /* those of other tools must not pass for the script's */
  return call_ok(call) ? migration : NULL;
}

static void refuse_ours(Call *call, const Statement *statement) {
  if (statement->creates) return;
  if (schema_owns(call, statement->object, statement->on_trigger) ||
      query_int(call, SQL(is_attachment_named), "tb", statement->object, statement->on_trigger)) {
    call_error(call,
               "\"%s\" is behalf's own; use behalf_untrack, behalf_drop_rule or behalf_uninstall",
               statement->object);
  }
}

/* SQLite does not drop a column that a trigger or an index names. */
static void release_column(Call *call, const char *table, const char *column) {
  static const char *const types[] = {"trigger", "index"};
  for (size_t i = 0; i < COUNT(types); i++) {
    Names names = query_names(call, SQL(attachments_in_the_way), "tttt", table, types[i], column,
                              call->schema);
    for (const Name *name = names.first; name; name = name->next) {
      object_drop(call, types[i], name->text);
    }
  }
  witness_restate(call, table, column);
}

/* SQLite renames nothing while a trigger names a table that is gone, as a rebuilt one is for a
 * moment. A grant's condition can name another table, so this drops that grant's triggers. The
 * table that they were on then counts as altered, and gets them back when the script ends. */
static void release_table(Call *call, const char *table) {
  for (const Name *name = query_names(call, SQL(grant_triggers_naming), "t", table).first; name;
       name = name->next) {
    object_drop(call, "trigger", name->text);
  }
}

/* Whether the table is tracked, and its triggers are as they should be. */
static bool is_in_order(Call *call, const char *table) {
  bool tracked = false;
  registry_find(call, table, &tracked);
  if (!tracked || !call_ok(call)) return false;
  Cleanup *mark = call->cleanups;
  const Tracking *tracking = registry_open(call, table);
  bool in_order =
      capture_is_current(call, tracking) && order_is_right(call, tracking) && call_ok(call);
  call_unwind(call, mark);
  if (call->rc == SQLITE_ERROR) call_forgive(call); /* the script may yet mend its shape */
  return in_order;
}

static void before_statement(Call *call, Migration *migration, const Statement *statement) {
  Action action = statement->action;
  refuse_ours(call, statement);
  if (action == ACTION_RENAME_TABLE || action == ACTION_DROP_COLUMN ||
      action == ACTION_DROP_TABLE) {
    tally_rules(call, &migration->tallies, statement->table);
  }
  if (action == ACTION_RENAME_TABLE) { /* it may be about to be set aside */
    witness_replace(call, statement->table);
    hidden_mark(call, witness_table_id(call, statement->table), statement->table);
  }
  if (action == ACTION_ADD_COLUMN && !names_have(migration->grown, statement->table) &&
      is_in_order(call, statement->table)) {
    names_add(call, &migration->grown, statement->table);
  }
  if (action == ACTION_DROP_TABLE) definition_keep(call, statement->table);
  if (action == ACTION_DROP_TABLE || action == ACTION_DROP_COLUMN)
    release_table(call, statement->table);
  if (action == ACTION_DROP_COLUMN) release_column(call, statement->table, statement->column);
}

/* A column's rename is followed at once. A table's waits for the end, when it is known whether the
 * table was only set aside for a rebuild. */
static void after_statement(Call *call, const Statement *statement, const char *text) {
  event_record(call, "alter", statement->table, text);
  if (statement->action != ACTION_RENAME_COLUMN) return;
  const char *known = query_text(call, SQL(known_name), "t", statement->table);
  renames_of_columns(call, known ? known : statement->table,
                     &(Rename){statement->column, statement->new_name, NULL});
  witness_restate(call, statement->table, NULL);
}

void migration_run(Call *call, Migration *migration, const Statement *statement, sqlite3_stmt *stmt,
                   const char *text) {
  if (migration->installed) before_statement(call, migration, statement);
  bool drops = statement->action == ACTION_DROP_TABLE;
  if (drops && pragma_number(call, "foreign_keys"))
    tally_orphans(call, &migration->tallies, statement->table);
  Cleanup *mark = call->cleanups;
  if (drops) drop_suspend_foreign_keys(call);
  if (!token_is(token_first(text), "DROP")) savepoint_brace(call);
  query_row(call, stmt);
  call_unwind(call, mark);
  savepoint_rearm(call);
  if (migration->installed) after_statement(call, statement, text);
}

static bool is_unchanged(const Snapshot *snapshots, const char *table, const char *fingerprint) {
  while (snapshots && strcmp(snapshots->table, table) != 0) snapshots = snapshots->next;
  if (!snapshots) return false;
  const char *old = snapshots->fingerprint;
  return old && fingerprint ? strcmp(old, fingerprint) == 0 : old == fingerprint;
}

/* A rule that others can depend on goes last, since those may be going too. */
static void let_go(Call *call, Names tables) {
  for (int pass = 0; pass < 2; pass++) {
    for (const Name *table = tables.first; table; table = table->next) {
      for (const Rule *rule = rules_declared_on(call, table->text); rule; rule = rule->next) {
        if (pass == 1 || !rule->kind->removed_last) rule_remove(call, rule, table->text);
      }
    }
  }
  for (const Name *table = tables.first; table; table = table->next) {
    bool tracked = false;
    sqlite3_int64 id = registry_find(call, table->text, &tracked);
    if (!tracked) continue;
    event_record(call, "untrack", table->text, NULL);
    capture_stop(call, id);
  }
}

/* Returns how many rows it logged. */
static sqlite3_int64 mend_altered_table(Call *call, const Migration *migration, const char *table,
                                        const Settings *settings) {
  Cleanup *mark = call->cleanups;
  Tracking *tracking = rules_open_table(call, table, settings);
  if (tracking) tracking->only_grew = names_have(migration->grown, table);
  Outcome outcome = rules_apply(call, tracking, KEEP_RECORDING, NULL);
  call_unwind(call, mark);
  return outcome.rows;
}

void migration_finish(Call *call, const Migration *migration, const Settings *settings,
                      MigrationSummary *summary) {
  tally_check_orphans(call, migration->tallies);
  if (!migration->installed) return;
  Names altered = {0}, dropped = {0};
  for (const Name *table = tables_in_care(call).first; table; table = table->next) {
    const char *fingerprint = query_text(call, SQL(table_fingerprint), "t", table->text);
    if (is_unchanged(migration->snapshots, table->text, fingerprint)) continue;
    names_add(call, fingerprint ? &altered : &dropped, table->text);
    json_list_add(call, fingerprint ? summary->altered : summary->dropped, table->text);
  }
  let_go(call, dropped);
  settings_check_names(call, settings, altered);
  for (const Name *table = altered.first; table; table = table->next) {
    summary->rows += mend_altered_table(call, migration, table->text, settings);
  }
  /* Only now are the copies of all status definitions up to date. */
  for (const Name *table = altered.first; table; table = table->next) {
    tally_check_rules(call, migration->tallies, table->text);
  }
}
