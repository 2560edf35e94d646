/* behalf_grant() and behalf_revoke(). */
#include "guard/guard.h"

#include "capture/describe.h"
#include "guard/condition.h"
#include "rules/order.h"
#include "rules/renames.h"
#include "schema/install.h"
#include "scope/events.h"
#include "scope/stack.h"

enum { MAX_GRANTS = 1000 };

static bool has_history_of(Call *call, const char *name) {
  return registry_find(call, name, NULL) != 0;
}

/* Points the call at the table's database, begins to write there, and returns the table's id. */
static sqlite3_int64 open_granted_table(Call *call, const char *given) {
  schema_begin_write_if_alone(call);
  bool is_star = strcmp(given, "*") == 0;
  const char *name = is_star ? NULL : table_locate(call, given, has_history_of);
  if (!is_star && !name) {
    call_error(call,
               "table \"%!.300s\" is not tracked; check its name, or call behalf_track() first",
               given);
  }
  schema_begin_write(call);
  renames_follow_all(call);
  return name ? registry_find(call, name, NULL) : ANY_OTHER_TABLE;
}

static void require_registered(Call *call, const char *actor) {
  if (query_text(call, SQL(find_actor), "t", actor)) return;
  call_error(call, "\"%!.300s\" is not a registered actor; register it with behalf_actor()", actor);
}

static void require_writer_without_grants(Call *call) {
  const char *writer = scopes_text(call, SCOPE_ACTOR);
  if (grants_of(call, writer)) {
    call_fail(call, SQLITE_CONSTRAINT, "\"%s\" is itself under grants, and so cannot change any",
              writer);
  }
}

/* The table's other triggers stay, so that its rows need not be compared with history. */
static void remake_table_triggers(Call *call, sqlite3_int64 table_id) {
  Cleanup *mark = call->cleanups;
  const char *name = query_text(call, SQL(name_of_table), "i", table_id);
  Tracking *tracking =
      query_int(call, SQL(is_being_recorded), "i", table_id) ? registry_open(call, name) : NULL;
  const Object *wanted =
      tracking ? objects_inspect(call, SQL(table_grant_triggers), describe(call, tracking)) : NULL;
  Names stored = query_names(call, SQL(grant_trigger_names), "i", table_id);
  if (tracking && !(objects_intact(wanted) && objects_cover(wanted, stored))) {
    for (const Name *trigger = stored.first; trigger; trigger = trigger->next)
      object_drop(call, "trigger", trigger->text);
    for (; wanted; wanted = wanted->next) object_create(call, wanted);
    if (!order_is_right(call, tracking)) order_restore(call, tracking);
  }
  call_unwind(call, mark);
}

/* Brings the triggers in line with the grants: those of one table, or of all. A table that is
 * suspended or rebuilt gets its own with the repair. The refusal to write an excluded column can
 * list the tables that are granted, so any grant bears on a table that has one. */
static void enforce_grants(Call *call, sqlite3_int64 table_id) {
  query_script(call, template_render(call, SQL(review_budgets), NULL));
  grants_refresh(call);
  Names tables = query_names(call, SQL(tables_borne_on), "i", table_id);
  for (const Name *table = tables.first; table; table = table->next) {
    remake_table_triggers(call, registry_find(call, table->text, NULL));
  }
}

/* The operations in their usual order. */
static const char *read_ops(Call *call, const Option *ops, const Option *columns) {
  Names all = options_list(call, "insert, update, delete", ""), chosen = {0};
  for (const Name *op = ops->list.first; op; op = op->next) {
    if (!names_have(all, op->text))
      call_error(call, "operation \"%!.80s\" is unknown; give insert, update or delete", op->text);
  }
  for (const Name *op = all.first; op; op = op->next) {
    bool is_default = !columns->text || strcmp(op->text, "update") == 0;
    if (ops->text ? names_have(ops->list, op->text) : is_default)
      names_add(call, &chosen, op->text);
  }
  if (!chosen.first)
    call_error(call, "option \"ops\" is empty; to allow nothing, call behalf_revoke()");
  if (columns->text && !names_have(chosen, "update")) {
    call_error(call,
               "option \"columns\" limits updates, and \"ops\" allows none; leave one of them out");
  }
  return names_join(call, chosen, "%s");
}

/* The columns as the table spells them, in JSON. */
static const char *read_columns(Call *call, const Option *columns, const Table *table) {
  if (!columns->list.first)
    call_error(call, "option \"columns\" is empty; name some, or leave it out");
  Names names = {0};
  for (const Name *name = columns->list.first; name; name = name->next) {
    const Column *column = table_column(table, name->text);
    if (!column || column->generated) {
      call_error(call, "\"%s\" has no column \"%!.300s\" that can be written; check its name",
                 table->name, name->text);
    } else if (column->key_position) {
      call_error(
          call,
          "\"%s\" is in the primary key, which no grant with \"columns\" lets change; leave it out",
          column->name);
    } else if (!names_have(names, column->name)) {
      names_add(call, &names, column->name);
    }
  }
  return json_of_names(call, names);
}

/* Far above any table's size, yet small enough that adding a seq to it cannot overflow. */
static const sqlite3_int64 MOST_ROWS = 1000000000000000;

static void check_max_rows(Call *call, sqlite3_value *number) {
  if (!number) return;
  sqlite3_int64 rows = sqlite3_value_int64(number);
  if (sqlite3_value_type(number) != SQLITE_INTEGER || rows < 0 || rows > MOST_ROWS) {
    call_error(call, "option \"max_rows\" must be a whole number from 0 to %lld", MOST_ROWS);
  }
}

/* NULL for '*', and on failure. */
static const Table *table_to_grant(Call *call, sqlite3_int64 table_id) {
  if (table_id == ANY_OTHER_TABLE) return NULL;
  const char *name = query_text(call, SQL(name_of_table), "i", table_id);
  if (!query_int(call, SQL(is_being_recorded), "i", table_id)) {
    call_error(call, "table \"%s\" is not being recorded; call behalf_track(%Q) first", name, name);
  }
  return table_load(call, name);
}

static void grant_function(Call *call, const Args *args) {
  enum { OPS, COLUMNS, WHERE, MAX_ROWS, APPROVAL, SCHEMA };
  Option options[] = {[OPS] = {.key = "ops", .kind = OPTION_LIST},
                      [COLUMNS] = {.key = "columns", .kind = OPTION_LIST},
                      [WHERE] = {.key = "where"},
                      [MAX_ROWS] = {.key = "max_rows", .kind = OPTION_NUMBER},
                      [APPROVAL] = {.key = "approval", .kind = OPTION_FLAG},
                      [SCHEMA] = {.key = "schema"}};
  const char *actor = required_text(call, arg_value(args, 0), "the actor");
  const char *given = required_text(call, arg_value(args, 1), "the table");
  options_read(call, arg_value(args, 2), options, COUNT(options));
  options_use_schema(call, &options[SCHEMA]);
  /* A variable that was never set must not widen a grant. */
  for (const Option *option = options; option < options + SCHEMA; option++) {
    if (option->given && option->kind != OPTION_FLAG && !option->text && !option->number) {
      call_error(call, "option \"%s\" is null; give a value or leave it out", option->key);
    }
  }
  const char *ops = read_ops(call, &options[OPS], &options[COLUMNS]), *where = options[WHERE].text;
  sqlite3_value *max_rows = options[MAX_ROWS].number;
  check_max_rows(call, max_rows);

  sqlite3_int64 table_id = open_granted_table(call, given);
  require_writer_without_grants(call);
  require_registered(call, actor);
  const Table *table = table_to_grant(call, table_id);
  if (!table && (where || options[COLUMNS].text)) {
    call_error(call, "\"columns\" and \"where\" are about one table; name it in place of '*'");
  }
  const char *columns =
      table && options[COLUMNS].text ? read_columns(call, &options[COLUMNS], table) : NULL;
  if (table && where) condition_check(call, where, table);

  schema_require(call, PIECE(grants));
  Cleanup *mark = call->cleanups;
  scopes_begin_upkeep(call);
  bool is_first = query_run(call, SQL(put_under_grants), "t", actor);
  bool changed = query_run(call, SQL(store_grant), "titttvb", actor, table_id, ops, columns, where,
                           max_rows, options[APPROVAL].flag);
  call_unwind(call, mark);
  sqlite3_result_int(args->context, changed);
  if (!changed) return;
  if (query_int(call, SQL(count_of_grants), "") > MAX_GRANTS) {
    call_error(call,
               "a file can have %d grants, counting one of '*' for each actor that ever had any; "
               "let several writers share one actor, and tell them apart by :cause",
               MAX_GRANTS);
  }
  enforce_grants(call, is_first ? ANY_OTHER_TABLE : table_id);
  if (table && where) {
    Fields *fields = fields_new(call);
    field_identifier(call, fields, FIELD(table), table->name);
    query_for(call, SQL(delete_trial), fields);
  }
  event_record(call, "grant", actor,
               query_text(call, SQL(grant_event_detail), "ti", actor, table_id));
}

/* The actor keeps its row for ANY_OTHER_TABLE, which is what keeps it under grants. */
static void take_grant_away(Call *call, const Grant *grant) {
  Cleanup *mark = call->cleanups;
  scopes_begin_upkeep(call);
  if (grant->table_id == ANY_OTHER_TABLE) {
    query_run(call, SQL(store_grant), "titttvb", grant->actor, grant->table_id, "", NULL, NULL,
              NULL, false);
  } else {
    query_run(call, SQL(remove_grant), "i", grant->id);
  }
  call_unwind(call, mark);
  event_record(call, "revoke", grant->actor,
               query_text(call, SQL(revoke_event_detail), "t", grant->table ? grant->table : "*"));
}

static void revoke_function(Call *call, const Args *args) {
  Option schema = {.key = "schema"};
  const char *actor = required_text(call, arg_value(args, 0), "the actor");
  const char *given = optional_text(call, arg_value(args, 1), "the table");
  options_read(call, arg_value(args, 2), &schema, 1);
  options_use_schema(call, &schema);
  sqlite3_int64 table_id = open_granted_table(call, given ? given : "*");
  require_writer_without_grants(call);
  require_registered(call, actor);
  int revoked = 0;
  for (const Grant *grant = grants_of(call, actor); grant; grant = grant->next) {
    if (!grant->ops.first || (given && grant->table_id != table_id)) continue;
    take_grant_away(call, grant);
    revoked++;
  }
  if (revoked) enforce_grants(call, table_id);
  sqlite3_result_int(args->context, revoked);
}

void grants_register(Call *call) {
  static const Function functions[] = {
      {"behalf_grant", "actor, table [, options]", 2, 3, grant_function, SQLITE_DIRECTONLY},
      {"behalf_revoke", "actor [, table [, options]]", 1, 3, revoke_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
