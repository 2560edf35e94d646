/* The connection's authorizer, through which SQLite says what it compiles.
 *
 * SQLite cannot tell what the authorizer was, so ours replaces the host's. Setting one expires
 * every prepared statement, so ours then stays in place, and allows everything while nobody
 * listens. */
#ifndef BEHALF_GUARD_AUTHORIZER_H
#define BEHALF_GUARD_AUTHORIZER_H

#include "base/base.h"

/* One question to the authorizer. For a read or a write, `first` is the table and `second` the
 * column. */
typedef struct Access {
  int action;
  const char *first, *second, *schema;
  const char *context; /* the innermost trigger, view or CTE */
  struct Access *next;
} Access;

/* Returns SQLITE_OK, SQLITE_IGNORE or SQLITE_DENY. It must not use the connection, and the
 * access's texts do not outlast it. */
typedef int (*Listen)(void *state, const Access *access);

/* Makes the authorizer ours, unless it is. Call it before the call begins to write. */
PRIVATE void authorizer_take(Call *call);

/* Passes each question to `listen`, until the call unwinds. */
PRIVATE void authorizer_listen(Call *call, Listen listen, void *state);

/* Whether a trigger, a table or a function is named as ours are. NULL is not. */
PRIVATE bool is_named_as_ours(const char *name);

#endif
