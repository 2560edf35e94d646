/* Erasing and pruning. Each first lists what is to go in behalf_erasing, its plan. */
#ifndef BEHALF_FORGET_FORGET_H
#define BEHALF_FORGET_FORGET_H

#include "base/base.h"

PRIVATE void forget_register(Call *call); /* behalf_erase and behalf_prune */

/* behalf_prune(before [, options]) */
PRIVATE void prune_function(Call *call, const Args *args);

/* Erases the messages and titles of a session of the call's database, and of its sub-agents. */
PRIVATE void erase_session(Call *call, const char *id, const char *reason);

/* Blanks what the plan lists, in the name of the newest event. */
PRIVATE void erasure_apply(Call *call);

/* Takes out of a prune's plan what explains the table's rows as they were at `horizon`: the entry
 * that made each, those that moved it to another key, and the last change of each cell. The cells
 * of those entries that were overwritten by then stay in the plan. */
PRIVATE void survivors_spare(Call *call, sqlite3_int64 table_id, sqlite3_int64 horizon);

#endif
