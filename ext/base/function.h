/* The frame around every SQL function: arity, errors, the savepoint and last_insert_rowid(). */
#ifndef BEHALF_BASE_FUNCTION_H
#define BEHALF_BASE_FUNCTION_H

#include "base/api.h"
#include "base/call.h"

typedef struct Args {
  const struct Function *function;
  sqlite3_context *context;
  int count;
  sqlite3_value **values;
} Args;

typedef struct Function {
  const char *name;
  const char *signature; /* as the error for a wrong number of arguments shows it */
  int min_args, max_args;
  void (*run)(Call *call, const Args *args);
  int callers; /* SQLITE_DIRECTONLY, or SQLITE_INNOCUOUS if a view or a trigger may call it */
} Function;

/* Registers functions with the call's connection. They must outlast it. */
PRIVATE void functions_register(Call *call, const Function *functions, size_t count);

/* Registers a virtual table module, whose client data is the Connection. */
PRIVATE void module_register(Call *call, const char *name, const sqlite3_module *module);

/* An argument, or NULL if it was left out. */
PRIVATE sqlite3_value *arg_value(const Args *args, int index);

/* A value as text, or NULL for NULL or no value. A BLOB, or text that holds a NUL, is an error that
 * calls the value `what`. */
PRIVATE const char *optional_text(Call *call, sqlite3_value *value, const char *what);

/* The same, but NULL and '' are errors too. Returns "" on failure. */
PRIVATE const char *required_text(Call *call, sqlite3_value *value, const char *what);

/* Returns a copy of `text`, or NULL, from the function. */
PRIVATE void return_text(const Args *args, const char *text);

/* Whether a running statement's own text accounts for a call of `function`, apart from the
 * `under_way` calls that have yet to return.
 *
 * SQLITE_DIRECTONLY should keep a file's own SQL from calling a function. But some versions of
 * SQLite let a CHECK constraint through, and also a generated column or an index if the schema was
 * read before the extension was loaded. */
PRIVATE bool caller_is_direct(sqlite3 *db, const char *function, int under_way);

#endif
