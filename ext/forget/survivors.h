#ifndef BEHALF_FORGET_SURVIVORS_H
#define BEHALF_FORGET_SURVIVORS_H

#include "base/call.h"

/* Takes out of a prune's plan what explains the table's rows as they were at `horizon`: the entry
 * that made each, those that moved it to another key, and the last change of each cell. The cells
 * of those entries that were overwritten by then stay in the plan. */
void survivors_spare(Call *call, sqlite3_int64 table_id, sqlite3_int64 horizon);

#endif
