#include "query/functions.h"

#include "base/json_list.h"
#include "capture/subject.h"
#include "conversation/conversation.h"
#include "query/graph/model.h"
#include "query/prompts.h"

typedef void GraphWriter(sqlite3_str *out, const Graph *graph);

/* Returns NULL on failure. */
static GraphWriter *find_writer(Call *call, const char *format) {
  if (!format || strcmp(format, "mermaid") == 0) return mermaid_write;
  if (strcmp(format, "dot") == 0) return dot_write;
  if (strcmp(format, "prov") == 0) return prov_write;
  call_error(call, "format \"%!.80s\" is unknown; give mermaid, dot or prov", format);
  return NULL;
}

/* Gives each of the `turns` that has no prompt of ours its first in the app's own tables. */
static const char *add_prompts_to_turns(Call *call, const char *changes, const char *turns) {
  enum { PACKED, TURN, SESSION, SEQ, HAS_PROMPT };
  const PromptTable *tables = prompt_tables(call);
  if (!tables) return turns;
  JsonList *list = json_list_new(call);
  sqlite3_stmt *stmt = query(call, SQL(turns_with_last_change), "kkk", changes, "[]", turns);
  while (query_row(call, stmt)) {
    const char *packed = query_column(call, stmt, PACKED);
    const Prompt *prompt =
        sqlite3_column_int(stmt, HAS_PROMPT)
            ? NULL
            : prompts_find(call, tables, query_column(call, stmt, TURN),
                           query_column(call, stmt, SESSION), sqlite3_column_int64(stmt, SEQ));
    if (prompt) {
      packed = query_text(call, SQL(turn_with_prompt), "ttvtt", packed, prompt->table, prompt->key,
                          prompt->words, prompt->absence);
    }
    json_list_add_json(call, list, packed);
  }
  return json_list_text(call, list);
}

static Graph read_session_graph(Call *call, sqlite3_value *id) {
  const char *session = required_text(call, id, "the session");
  begin_read(call, SQL(find_any_session), "session", session);
  const char *sessions = query_text(call, SQL(sessions_around_session), "t", session);
  const char *turns = query_text(call, SQL(turns_of_sessions), "kk", "[]", sessions);
  return graph_read(call, "[]", sessions, add_prompts_to_turns(call, "[]", turns));
}

/* A JSON array of the changes of the row that has that key. */
static const char *read_changes(Call *call, sqlite3_int64 table_id, sqlite3_value *key) {
  sqlite3_stmt *seqs = query(call, SQL(changes_of_row), "iv", table_id, key);
  JsonList *changes = json_list_new(call);
  while (query_row(call, seqs)) {
    const char *change =
        query_text(call, SQL(graph_change), "ii", sqlite3_column_int64(seqs, 0), table_id);
    if (change) json_list_add_json(call, changes, change);
  }
  return json_list_text(call, changes);
}

static Graph read_row_graph(Call *call, const char *table, sqlite3_value *given) {
  if (sqlite3_value_type(given) == SQLITE_NULL) {
    call_error(call, "the key is NULL; give one");
  }
  const Subject *subject = subject_open(call, table);
  if (!subject) return (Graph){0};
  sqlite3_value *key = key_resolve(call, subject->keys, given, KEY_OF_ANY_ROW);
  const char *changes = read_changes(call, subject->table_id, key);
  const char *sessions = query_text(call, SQL(sessions_of_changes), "k", changes);
  const char *turns = query_text(call, SQL(turns_of_changes), "kk", changes, sessions);
  Graph graph = graph_read(call, changes, sessions, add_prompts_to_turns(call, changes, turns));
  if (!graph.nodes) {
    bool blob = sqlite3_value_type(given) == SQLITE_BLOB;
    call_error(call, "\"%s\" row %!.300Q has no history; check its key", table,
               blob ? "<blob>" : (const char *)sqlite3_value_text(given));
  }
  return graph;
}

static void graph_function(Call *call, const Args *args) {
  Option format = {.key = "format", .kind = OPTION_TEXT};
  const char *kind = required_text(call, arg_value(args, 0), "the table");
  options_read(call, arg_value(args, 2), &format, 1);
  GraphWriter *writer = find_writer(call, format.text);

  Graph graph = strcmp(kind, "session") == 0 ? read_session_graph(call, arg_value(args, 1))
                                             : read_row_graph(call, kind, arg_value(args, 1));
  if (!writer || !call_ok(call)) return;
  sqlite3_str *out = sqlite3_str_new(call->db);
  writer(out, &graph);
  return_text(args, call_take(call, out));
}

void graph_register(Call *call) {
  static const Function functions[] = {
      {"behalf_graph", "'session' or table, id or key [, options]", 2, 3, graph_function,
       SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
