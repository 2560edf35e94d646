/* The methods of a virtual table that never has a row, and exists for the other calls that SQLite
 * makes to it. Its module's client data is the Connection. */
#ifndef BEHALF_BASE_EMPTY_TABLE_H
#define BEHALF_BASE_EMPTY_TABLE_H

#include "base/connection.h"

PRIVATE int empty_table_connect(sqlite3 *db, void *connection, int argc, const char *const *argv,
                                sqlite3_vtab **out, char **error);
PRIVATE int empty_table_disconnect(sqlite3_vtab *vtab);
PRIVATE Connection *empty_table_connection(sqlite3_vtab *vtab);

PRIVATE int empty_table_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info);
PRIVATE int empty_table_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out);
PRIVATE int empty_table_close(sqlite3_vtab_cursor *cursor);
PRIVATE int empty_table_filter(sqlite3_vtab_cursor *cursor, int plan, const char *plan_text,
                               int argc, sqlite3_value **argv);
PRIVATE int empty_table_eof(sqlite3_vtab_cursor *cursor);
PRIVATE int empty_table_next(sqlite3_vtab_cursor *cursor);
PRIVATE int empty_table_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column);
PRIVATE int empty_table_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid);

/* The part of a sqlite3_module initializer that lets the table be read. */
#define EMPTY_TABLE_READING                                                                     \
  .xBestIndex = empty_table_best_index, .xOpen = empty_table_open, .xClose = empty_table_close, \
  .xFilter = empty_table_filter, .xEof = empty_table_eof, .xNext = empty_table_next,            \
  .xColumn = empty_table_column, .xRowid = empty_table_rowid

#endif
