#include "query/functions.h"

#include "capture/subject.h"
#include "rules/kinds.h"
#include "rules/rules.h"
#include "schema/install.h"
#include "scope/directory.h"

typedef struct Lineage {
  const char *noun;
  Sql lookup; /* for our own kinds: finds the database that has an id */
  Fields *fields;
  KeyFinder *keys; /* for a table of the app's */
} Lineage;

static void add_source(Call *call, Fields *fields, const char *table) {
  field_identifier(call, fields_add(call, fields, FIELD(sources)), FIELD(table), table);
}

static Fields *add_named_item(Call *call, Fields *fields, Field list, const char *name) {
  Fields *item = fields_add(call, fields, list);
  field_text(call, item, FIELD(name), name);
  return item;
}

/* Turns and sessions have the same three columns. */
static Fields *describe_own(Call *call) {
  Fields *fields = fields_new(call);
  field_flag(call, fields, FIELD(single_key), true);
  field_text(call, add_named_item(call, fields, FIELD(keys), "id"), FIELD(key_collation), "");
  field_text(call, add_named_item(call, fields, FIELD(links), "parent"), FIELD(target), "id");
  fields_add(call, fields, FIELD(forms));
  add_named_item(call, fields, FIELD(relation), "relation");
  add_named_item(call, fields, FIELD(carried), "id");
  add_named_item(call, fields, FIELD(carried), "parent");
  return fields;
}

static void *prepare_lineage(Call *call, const char *kind) {
  Lineage *lineage = call_alloc(call, sizeof *lineage);
  if (!lineage) return NULL;
  if (strcmp(kind, "turn") == 0) {
    *lineage = (Lineage){.noun = kind, .lookup = SQL(find_turn), .fields = describe_own(call)};
    add_source(call, lineage->fields, "behalf_turns");
  } else if (strcmp(kind, "session") == 0) {
    *lineage =
        (Lineage){.noun = kind, .lookup = SQL(find_any_session), .fields = describe_own(call)};
    add_source(call, lineage->fields, "behalf_sessions");
    add_source(call, lineage->fields, "behalf_deleted_sessions");
  } else {
    if (!table_locate(call, kind, table_exists)) {
      call_error(
          call,
          "kind \"%!.300s\" is unknown; give turn, session, or a table under behalf_lineage()",
          kind);
    }
    const Rule *rule = rule_open(call, kind, lineage_kind(), false);
    if (!rule) return NULL;
    lineage->noun = call_printf(call, "\"%s\" row", rule->tracking->table->name);
    lineage->fields = rule->fields;
    lineage->keys = key_finder_new(call, rule->tracking, rule->fields);
    add_source(call, lineage->fields, rule->tracking->table->name);
  }
  field_text(call, lineage->fields, FIELD(noun_in_text), call_printf(call, "%q", lineage->noun));
  return lineage;
}

static sqlite3_stmt *start_lineage(Call *call, const Lineage *lineage, sqlite3_value *given,
                                   Sql walk) {
  sqlite3_value *key = given;
  if (lineage->keys) {
    key = key_resolve(call, lineage->keys, given, KEY_OF_LIVE_ROW);
  } else {
    call->schema = "main";
    directory_locate(call, lineage->lookup, required_text(call, given, "the id"));
    sqlite3_stmt *text = query(call, SQL(value_as_text), "v", given);
    key = query_row(call, text) ? sqlite3_column_value(text, 0) : NULL;
  }
  bool stored = schema_present(call) && (lineage->keys || pieces_have(call, PIECE(conversations)));
  sqlite3_stmt *first = stored ? query_for(call, SQL(lineage_start), lineage->fields) : NULL;
  if (first) query_bind(call, first, "v", key);
  if (!first || !query_row(call, first)) {
    call_error(call, "%s %!.300Q does not exist; check its id", lineage->noun,
               sqlite3_value_text(given));
  }
  sqlite3_stmt *stmt = query_for(call, walk, lineage->fields);
  query_bind(call, stmt, "v", key);
  return stmt;
}

static sqlite3_stmt *start_ancestors(Call *call, void *state, sqlite3_value **args) {
  return start_lineage(call, state, args[1], SQL(ancestors));
}

static sqlite3_stmt *start_descendants(Call *call, void *state, sqlite3_value **args) {
  return start_lineage(call, state, args[1], SQL(descendants));
}

static const RowSource ancestors_source = {.name = "behalf_ancestors",
                                           .columns = SQL(lineage_columns),
                                           .args = {"kind", "start"},
                                           .required_args = 2,
                                           .prepare = prepare_lineage,
                                           .start = start_ancestors,
                                           .reports_faults = true};

static const RowSource descendants_source = {.name = "behalf_descendants",
                                             .columns = SQL(lineage_columns),
                                             .args = {"kind", "start"},
                                             .required_args = 2,
                                             .prepare = prepare_lineage,
                                             .start = start_descendants,
                                             .reports_faults = true};

void lineage_register(Call *call) {
  rows_register(call, &ancestors_source);
  rows_register(call, &descendants_source);
}
