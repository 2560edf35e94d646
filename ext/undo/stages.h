/* The stages that follow plan_load(), in the order that plan.h lists. */
#ifndef BEHALF_UNDO_STAGES_H
#define BEHALF_UNDO_STAGES_H

#include "undo/reverse.h"

/* For a restore: each step that is someone else's work is a conflict, and is no longer a step
 * unless the plan forces. The steps after `last_seq` are the deletes that stand for a table's drop.
 */
PRIVATE void others_find(Call *call, Plan *plan, sqlite3_int64 last_seq);

/* Gives the plan its rows, and each row its steps. What others have overwritten since is a
 * conflict, and stays unless the plan forces. */
PRIVATE void conflicts_find(Call *call, Plan *plan);

/* Fails if a row of the plan is not as history has it: its key may by now be another row's. */
PRIVATE void verify_rows(Call *call, const Plan *plan);

/* Reverses the plan's steps, and lists each in `done`, if that is not NULL. Returns how many. It
 * leaves the savepoint behalf_attempt open, from before its first write. */
PRIVATE int schedule_run(Call *call, Plan *plan, JsonList *done);

/* The schedule runs these two: the first after each attempt, and the second after the last. */
PRIVATE void correct_rows(Call *call, const Attempt *attempt);
PRIVATE void side_effects_find(Call *call, const Attempt *attempt);

#endif
