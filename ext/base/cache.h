/* Prepared statements that a connection keeps between calls.
 *
 * sqlite3_close() refuses while any statement is unfinalized, but it disconnects virtual tables
 * first. So the cache hangs on an empty virtual table, the anchor, and goes when that does. */
#ifndef BEHALF_BASE_CACHE_H
#define BEHALF_BASE_CACHE_H

#include "base/call.h"
#include "base/template.h"

PRIVATE void cache_register(Call *call);

/* Lends the statement kept for template `name` on the call's database until the call unwinds.
 * Returns NULL if there is none, or if it is lent already. Sets `*pieces` as
 * template_render_plain() does. `step` tells apart the statements of one template. */
PRIVATE sqlite3_stmt *cache_borrow(Call *call, Sql name, int step, Pieces *pieces);

/* Offers a new statement to the cache. If it returns true, the cache owns the statement and has
 * lent it to the call; otherwise it is still the caller's.  */
PRIVATE bool cache_adopt(Call *call, Sql name, int step, Pieces pieces, sqlite3_stmt *stmt);

#endif
