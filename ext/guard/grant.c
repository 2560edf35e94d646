#include "guard/grant.h"

static Grant *read_grants(Call *call, const char *only_actor) {
  enum { ID, ACTOR, TABLE_ID, TABLE, OPS, COLUMNS, CONDITION, MAX_ROWS, APPROVAL };
  Grant *first = NULL, **link = &first;
  sqlite3_stmt *stmt = query(call, SQL(list_grants), "t", only_actor);
  while (query_row(call, stmt) && (*link = call_alloc(call, sizeof(Grant)))) {
    const char *actor = query_column(call, stmt, ACTOR);
    **link =
        (Grant){.id = sqlite3_column_int64(stmt, ID),
                .table_id = sqlite3_column_int64(stmt, TABLE_ID),
                .actor = actor ? actor : "",
                .table = query_column(call, stmt, TABLE),
                .ops = options_list(call, query_column(call, stmt, OPS), "ops"),
                .columns = options_list(call, query_column(call, stmt, COLUMNS), "columns"),
                .condition = query_column(call, stmt, CONDITION),
                .max_rows = sqlite3_column_type(stmt, MAX_ROWS) == SQLITE_NULL
                                ? NULL
                                : call_printf(call, "%lld", sqlite3_column_int64(stmt, MAX_ROWS)),
                .approval = sqlite3_column_int(stmt, APPROVAL)};
    link = &(*link)->next;
  }
  return call_ok(call) ? first : NULL;
}

Grant *grants_load(Call *call) {
  return read_grants(call, NULL);
}

const Grant *grants_of(Call *call, const char *actor) {
  return actor && pieces_have(call, PIECE(grants)) ? read_grants(call, actor) : NULL;
}

const Grant *grant_covering(const Grant *first, sqlite3_int64 table_id) {
  const Grant *grant = first;
  while (grant->next && grant->table_id != table_id && grant->table_id != ANY_OTHER_TABLE) {
    grant = grant->next;
  }
  return grant;
}

const Grant *grants_next_actor(const Grant *first) {
  return grant_covering(first, ANY_OTHER_TABLE)->next;
}

bool grant_lets_update(const Grant *grant, const char *column) {
  return names_have(grant->ops, "update") &&
         (!grant->columns.first || names_have(grant->columns, column));
}

const char *grant_tables(Call *call, const Grant *first, const Grant *grant) {
  if (grant->table) return call_printf(call, "\"%s\"", grant->table);
  return grant == first ? "any tracked table" : "any other tracked table";
}

const char *grants_writable_tables(Call *call, const Grant *first) {
  if (first && grant_covering(first, ANY_OTHER_TABLE)->ops.first)
    return "it may write only tracked tables";
  Names tables = {0};
  for (const Grant *grant = first; grant && grant->table; grant = grant->next) {
    names_add(call, &tables, grant_tables(call, first, grant));
  }
  if (!tables.first) return "it may only read";
  return call_printf(call, "it may write only %s", names_either(call, tables));
}

const char *grant_allowance(Call *call, const Grant *first, const Grant *grant) {
  if (!grant->ops.first) return grants_writable_tables(call, first);
  sqlite3_str *text = sqlite3_str_new(call->db);
  sqlite3_str_appendf(text, "it may %s rows", names_either(call, grant->ops));
  if (grant->condition) sqlite3_str_appendf(text, " where %s", grant->condition);
  if (grant->columns.first) {
    sqlite3_str_appendf(text, ", changing only %s", names_join(call, grant->columns, "\"%s\""));
  }
  if (grant->max_rows)
    sqlite3_str_appendf(text, ", at most %s in a turn or a call", grant->max_rows);
  if (grant->approval) sqlite3_str_appendall(text, ", once a person approves");
  return call_take(call, text);
}
