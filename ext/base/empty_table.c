#include "base/empty_table.h"

typedef struct EmptyTable {
  sqlite3_vtab base;
  Connection *conn;
} EmptyTable;

int empty_table_connect(sqlite3 *db, void *connection, int argc, const char *const *argv,
                        sqlite3_vtab **out, char **error) {
  (void)argc, (void)argv, (void)error;
  int rc = sqlite3_declare_vtab(db, "CREATE TABLE x(unused)");
  if (rc != SQLITE_OK) return rc;
  sqlite3_vtab_config(db, SQLITE_VTAB_DIRECTONLY);
  EmptyTable *table = zalloc(sizeof *table);
  if (!table) return SQLITE_NOMEM;
  table->conn = connection_retain(connection);
  *out = &table->base;
  return SQLITE_OK;
}

int empty_table_disconnect(sqlite3_vtab *vtab) {
  connection_release(empty_table_connection(vtab));
  sqlite3_free(vtab);
  return SQLITE_OK;
}

Connection *empty_table_connection(sqlite3_vtab *vtab) {
  return ((EmptyTable *)vtab)->conn;
}

int empty_table_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  (void)vtab, (void)info;
  return SQLITE_OK;
}

int empty_table_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out) {
  (void)vtab;
  *out = zalloc(sizeof **out);
  return *out ? SQLITE_OK : SQLITE_NOMEM;
}

int empty_table_close(sqlite3_vtab_cursor *cursor) {
  sqlite3_free(cursor);
  return SQLITE_OK;
}

int empty_table_filter(sqlite3_vtab_cursor *cursor, int plan, const char *plan_text, int argc,
                       sqlite3_value **argv) {
  (void)cursor, (void)plan, (void)plan_text, (void)argc, (void)argv;
  return SQLITE_OK;
}

int empty_table_eof(sqlite3_vtab_cursor *cursor) {
  (void)cursor;
  return 1;
}

/* With no row to stand on, the remaining three are never called. SQLite requires them. */

int empty_table_next(sqlite3_vtab_cursor *cursor) {
  (void)cursor;
  return SQLITE_MISUSE;
}

int empty_table_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column) {
  (void)cursor, (void)context, (void)column;
  return SQLITE_MISUSE;
}

int empty_table_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid) {
  (void)cursor;
  *rowid = 0;
  return SQLITE_MISUSE;
}
