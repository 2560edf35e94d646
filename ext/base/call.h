/* One call into the extension: its first error, and all that must be released when it ends.
 *
 * Once a call has failed, every helper that takes it does nothing and returns a harmless value
 * (false, 0, NULL, or "" where it says so). Code can therefore run straight on, and test call_ok()
 * only before it follows a pointer or causes an effect of its own. */
#ifndef BEHALF_BASE_CALL_H
#define BEHALF_BASE_CALL_H

#include "base/connection.h"

typedef struct Cleanup Cleanup;

typedef struct Call {
  sqlite3 *db;
  Connection *conn;
  const char *schema;    /* the database that {{schema}} names in SQL */
  Pieces assumed_pieces; /* if any, SQL is made as if that database had just these */
  int rc;
  char *error;
  Cleanup *cleanups;
  Cleanup *spare;              /* so that a loop which defers and unwinds need not allocate */
  struct Savepoint *savepoint; /* see savepoint.h */
} Call;

/* Starts a call on the main database. */
PRIVATE Call call_start(Connection *conn);

/* Releases everything, the error included. */
PRIVATE void call_finish(Call *call);

static inline bool call_ok(const Call *call) {
  return call->rc == SQLITE_OK;
}

/* Records an error unless there is one. The format is that of sqlite3_mprintf(). */
PRIVATE void call_fail(Call *call, int rc, const char *format, ...);

/* The same for the usual error, SQLITE_ERROR. */
#define call_error(call, ...) call_fail(call, SQLITE_ERROR, __VA_ARGS__)

PRIVATE void call_out_of_memory(Call *call);

/* Takes the result of a SQLite routine; if it is an error, records it with SQLite's message. */
PRIVATE bool call_check(Call *call, int rc);

/* Drops an error that the caller has dealt with. */
PRIVATE void call_forgive(Call *call);

/* The same, and returns the error's message, which now belongs to the call; "" on failure. */
PRIVATE const char *call_take_error(Call *call);

/* Arranges for `release(resource)` to run when the call unwinds. If the call has failed or now
 * fails, releases it at once and returns false. */
PRIVATE bool call_defer(Call *call, void (*release)(void *), void *resource);

/* Releases, newest first, all that was deferred since `call->cleanups` was `mark`. */
PRIVATE void call_unwind(Call *call, Cleanup *mark);

/* Zero-filled memory that belongs to the call. */
PRIVATE void *call_alloc(Call *call, size_t size);

/* An array of `count` items with room for one more, which is zero-filled. `items` is what this
 * returned for `count - 1`, and is copied if it is full. */
PRIVATE void *call_grow(Call *call, void *items, int count, size_t size);

/* A string of those bytes that belongs to the call; "" on failure. */
PRIVATE const char *call_copy(Call *call, const char *text, size_t length);

/* Formatted text that belongs to the call; "" on failure. */
PRIVATE const char *call_printf(Call *call, const char *format, ...);

/* Finishes a string builder into text that belongs to the call; "" on failure. */
PRIVATE const char *call_take(Call *call, sqlite3_str *builder);

/* A copy of a value that belongs to the call. */
PRIVATE sqlite3_value *call_copy_value(Call *call, const sqlite3_value *value);

/* Gives the call what sqlite3_value_dup() returned. */
PRIVATE sqlite3_value *call_own_value(Call *call, sqlite3_value *copy);

#endif
