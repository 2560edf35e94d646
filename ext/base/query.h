/* Running the templates of sql/ as statements. A statement lives until its call unwinds.
 *
 * `types` has a letter for each parameter, ?1 first, or is empty to bind none yet:
 *
 *   t  const char *, which is copied     i  sqlite3_int64       x  Text, as a BLOB
 *   k  const char *, which is not        b  bool or int         s  Text, which is not copied
 *   v  sqlite3_value *
 *
 * A NULL pointer binds NULL. What is not copied must last while the statement runs.
 *
 * Where the database lacks a piece, a template may leave out some of its parameters, or all of its
 * text. It is then a statement that does nothing and has no rows. */
#ifndef BEHALF_BASE_QUERY_H
#define BEHALF_BASE_QUERY_H

#include "base/names.h"
#include "base/template.h"
#include "base/text.h"

/* Prepares and binds a template that needs no fields. The connection keeps it for later calls. */
PRIVATE sqlite3_stmt *query(Call *call, Sql name, const char *types, ...);

/* Runs such a template to its end. Returns the number of rows that it changed. */
PRIVATE int query_run(Call *call, Sql name, const char *types, ...);

/* The same for a template of several statements, which share the parameters. Each must write,
 * because one that only reads ends the run. Returns the number of rows that the last changed. */
PRIVATE int query_steps(Call *call, Sql name, const char *types, ...);

/* The first column of such a template's first row; 0 or NULL if there is none. */
PRIVATE sqlite3_int64 query_int(Call *call, Sql name, const char *types, ...);
PRIVATE const char *query_text(Call *call, Sql name, const char *types, ...);

/* The first column of all of such a template's rows. */
PRIVATE Names query_names(Call *call, Sql name, const char *types, ...);

/* Prepares a template that is filled from fields. */
PRIVATE sqlite3_stmt *query_for(Call *call, Sql name, const Fields *fields);

/* The first column of such a template's first row, or NULL. It leaves no statement running. */
PRIVATE const char *query_text_for(Call *call, Sql name, const Fields *fields);

PRIVATE sqlite3_stmt *query_sql(Call *call, const char *sql);

/* Runs any number of statements. */
PRIVATE void query_script(Call *call, const char *sql);

/* Resets a statement, and binds it anew. */
PRIVATE void query_bind(Call *call, sqlite3_stmt *stmt, const char *types, ...);

PRIVATE void query_bind_value(Call *call, sqlite3_stmt *stmt, int index, sqlite3_value *value);

/* Steps a statement. Returns true if it stands on a row. */
PRIVATE bool query_row(Call *call, sqlite3_stmt *stmt);

/* The same for a statement whose last column is NULL, or else a message to fail with. */
PRIVATE bool query_sound_row(Call *call, sqlite3_stmt *stmt);

/* A column's text, which lasts until the statement moves on. Its `start` is NULL for NULL, and on
 * failure. */
PRIVATE Text query_peek(Call *call, sqlite3_stmt *stmt, int column);

/* A copy of a column's text that belongs to the call; NULL for NULL, and on failure. */
PRIVATE const char *query_column(Call *call, sqlite3_stmt *stmt, int column);

#endif
