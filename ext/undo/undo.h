/* behalf_undo(). */
#ifndef BEHALF_UNDO_UNDO_H
#define BEHALF_UNDO_UNDO_H

#include "base/function.h"
#include "undo/plan.h"

extern const Function undo_functions[];

/* Undoes a target for another function, in the call's database, where the call has begun to write.
 * Returns the summary as JSON; "" on failure. */
const char *undo(Call *call, const Target *target, OnConflict on_conflict, bool dry_run);

#endif
