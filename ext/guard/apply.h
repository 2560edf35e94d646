/* Writing a proposal's cells, exactly.
 *
 * Its changes are made one by one, in their order, and the log that results is then compared with
 * the proposal. That one comparison finds a cell that has changed since, a row that is gone, and a
 * cascade that now reaches further.
 *
 * The proposal has what the app's triggers wrote to tracked tables, so they must not write it
 * again: a counter would count twice, and an updated_at would get another time. The authorizer has
 * SQLite leave out those inserts and updates. All else that the triggers do, such as keeping a
 * search index, happens as usual. That includes their deletes, which SQLite cannot leave out; a row
 * that one has deleted already is simply not found again. */
#ifndef BEHALF_GUARD_APPLY_H
#define BEHALF_GUARD_APPLY_H

#include "guard/effect.h"

/* The call has the authorizer, has begun to write, and is in the scope that the changes are to
 * have. `after_seq` was the newest when the effect was tried. Lists each row that got a fresh key.
 * A stale effect is SQLITE_CONSTRAINT, with a message that is the reason alone. */
PRIVATE void effect_apply(Call *call, Effect *effect, sqlite3_int64 after_seq, JsonList *new_keys);

#endif
