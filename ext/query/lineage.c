#include "query/functions.h"

#include <string.h>

#include "base/function.h"
#include "base/query.h"
#include "capture/key.h"
#include "rules/kinds.h"
#include "rules/store.h"
#include "schema/install.h"
#include "scope/directory.h"

typedef struct Graph {
  const char *noun;
  Sql lookup; /* for our own kinds: finds the database that has an id */
  Fields *fields;
  KeyFinder *keys; /* for a table of the app's */
} Graph;

static void add_source(Call *call, Fields *fields, const char *table) {
  field_identifier(call, fields_add(call, fields, FIELD(sources)), FIELD(table), table);
}

static Fields *add_name(Call *call, Fields *fields, Field list, const char *name) {
  Fields *item = fields_add(call, fields, list);
  field_text(call, item, FIELD(name), name);
  return item;
}

/* Turns and sessions have the same three columns. */
static Fields *describe_own(Call *call) {
  Fields *fields = fields_new(call);
  field_flag(call, fields, FIELD(single_key), true);
  field_text(call, add_name(call, fields, FIELD(keys), "id"), FIELD(key_collation), "");
  field_text(call, add_name(call, fields, FIELD(links), "parent"), FIELD(target), "id");
  fields_add(call, fields, FIELD(forms));
  add_name(call, fields, FIELD(relation), "relation");
  add_name(call, fields, FIELD(carried), "id");
  add_name(call, fields, FIELD(carried), "parent");
  return fields;
}

static void *prepare(Call *call, const char *kind) {
  Graph *graph = call_alloc(call, sizeof *graph);
  if (!graph) return NULL;
  if (strcmp(kind, "turn") == 0) {
    *graph = (Graph){.noun = kind, .lookup = SQL(find_turn), .fields = describe_own(call)};
    add_source(call, graph->fields, "behalf_turns");
  } else if (strcmp(kind, "session") == 0) {
    *graph = (Graph){.noun = kind, .lookup = SQL(find_any_session), .fields = describe_own(call)};
    add_source(call, graph->fields, "behalf_sessions");
    add_source(call, graph->fields, "behalf_deleted_sessions");
  } else {
    if (!table_locate(call, kind, table_exists)) {
      call_fail(
          call, SQLITE_ERROR,
          "kind \"%!.300s\" is unknown; give turn, session, or a table under behalf_lineage()",
          kind);
    }
    const Rule *rule = rule_open(call, kind, lineage_kind(), false);
    if (!rule) return NULL;
    graph->noun = call_printf(call, "\"%s\" row", rule->tracking->table->name);
    graph->fields = rule->fields;
    graph->keys = key_finder_new(call, rule->tracking, rule->fields);
    add_source(call, graph->fields, rule->tracking->table->name);
  }
  field_text(call, graph->fields, FIELD(noun_in_text), call_printf(call, "%q", graph->noun));
  return graph;
}

static sqlite3_stmt *start(Call *call, const Graph *graph, sqlite3_value *given, Sql walk) {
  sqlite3_value *key = given;
  if (graph->keys) {
    key = key_resolve(call, graph->keys, given, KEY_OF_LIVE_ROW);
  } else {
    call->schema = "main";
    directory_locate(call, graph->lookup, required_text(call, given, "the id"));
    sqlite3_stmt *text = query(call, SQL(value_as_text), "v", given);
    key = query_row(call, text) ? sqlite3_column_value(text, 0) : NULL;
  }
  sqlite3_stmt *first =
      schema_present(call) ? query_for(call, SQL(lineage_start), graph->fields) : NULL;
  if (first) query_bind(call, first, "v", key);
  if (!first || !query_row(call, first)) {
    call_fail(call, SQLITE_ERROR, "%s %!.300Q does not exist; check its id", graph->noun,
              sqlite3_value_text(given));
  }
  sqlite3_stmt *stmt = query_for(call, walk, graph->fields);
  query_bind(call, stmt, "v", key);
  return stmt;
}

static sqlite3_stmt *start_ancestors(Call *call, void *state, sqlite3_value **args) {
  return start(call, state, args[1], SQL(ancestors));
}

static sqlite3_stmt *start_descendants(Call *call, void *state, sqlite3_value **args) {
  return start(call, state, args[1], SQL(descendants));
}

static const RowSource ancestors_source = {.name = "behalf_ancestors",
                                           .columns = SQL(lineage_columns),
                                           .args = {"kind", "start"},
                                           .required_args = 2,
                                           .prepare = prepare,
                                           .start = start_ancestors,
                                           .reports_faults = true};

static const RowSource descendants_source = {.name = "behalf_descendants",
                                             .columns = SQL(lineage_columns),
                                             .args = {"kind", "start"},
                                             .required_args = 2,
                                             .prepare = prepare,
                                             .start = start_descendants,
                                             .reports_faults = true};

void lineage_register(Call *call) {
  rows_register(call, &ancestors_source);
  rows_register(call, &descendants_source);
}
