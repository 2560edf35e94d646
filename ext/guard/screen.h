/* Compiling one statement of untrusted SQL, and refusing it unless all that SQLite compiled is
 * allowed.
 *
 * This decides what a statement may name. Which rows and cells it may change is left to the grants'
 * triggers. docs/guard.md lists the rules. */
#ifndef BEHALF_GUARD_SCREEN_H
#define BEHALF_GUARD_SCREEN_H

#include "base/base.h"

typedef struct Screened {
  sqlite3_stmt *stmt; /* NULL on failure; it belongs to the call */
  /* The tables that its cascades and triggers can reach, and that its actor may not write. */
  Names ungranted;
  /* A masked or excluded column that it may give a value, from unrecorded_name(); or NULL. */
  const char *unrecorded;
} Screened;

/* The call has the authorizer, holds a lock on main, and has refreshed its exposures. `sql` has no
 * semicolon among its tokens. A refusal is SQLITE_AUTH. */
PRIVATE Screened screen_statement(Call *call, const char *sql);

#endif
