/* Who is calling a function. SQLITE_DIRECTONLY should keep a file's own SQL from doing so. But some
 * versions of SQLite let a CHECK constraint through, and also a generated column or an index if the
 * schema was read before the extension was loaded. */
#ifndef BEHALF_BASE_CALLER_H
#define BEHALF_BASE_CALLER_H

#include "base/api.h"

/* Whether a running statement's own text accounts for a call of `function`, apart from the
 * `under_way` calls that have yet to return. */
PRIVATE bool caller_is_direct(sqlite3 *db, const char *function, int under_way);

#endif
