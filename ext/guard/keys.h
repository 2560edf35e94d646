/* Giving a proposed row a fresh key, if the one that SQLite chose for it has been taken since.
 *
 * Say that a proposal inserts order 8 and a line that refers to it, and that somebody else then
 * inserts order 8. The approval inserts the order as 9, and the line's foreign key follows. But the
 * proposal may have put the 8 elsewhere too, as in a column that is no declared foreign key, or in
 * a text. Such an 8 cannot be told from one that is there by chance. So if any other change of the
 * proposal has an 8, the key is kept, and the proposal is stale. */
#ifndef BEHALF_GUARD_KEYS_H
#define BEHALF_GUARD_KEYS_H

#include "guard/effect.h"

typedef struct Keys Keys;

/* Returns NULL on failure. */
PRIVATE Keys *keys_new(Call *call, const Effect *effect);

/* Whether a new row whose key was automatic can get another, because nothing else in the effect
 * depends on that number but the foreign keys that will follow it. */
PRIVATE bool keys_may_change(Call *call, Keys *keys, const Edit *insert);

/* Makes the edit follow the rows that have got other keys: its own, and those that it refers to.
 * Returns whether any value that it writes has changed, in which case its own key may have too. */
PRIVATE bool keys_follow(Call *call, Keys *keys, Edit *edit);

/* Says which key an insert, or an update of a key, has really given its row. */
PRIVATE void keys_assign(Keys *keys, Edit *edit, sqlite3_value *key);

#endif
