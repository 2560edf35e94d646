/* An undo's two looks beyond its plan: at the live rows before it, and at the log after it. */
#ifndef BEHALF_UNDO_VERIFY_H
#define BEHALF_UNDO_VERIFY_H

#include "undo/plan.h"

/* Fails if a row of the plan is not as history has it: its key may by now be another row's. */
void verify_rows(Call *call, const Plan *plan);

/* Finds what the app's triggers destroyed while the plan was carried out, after the seq `before`:
 * a row outside the plan that was updated or deleted, or a cell that another writer had set. That
 * fails the call, or in a dry run is listed. */
void verify_side_effects(Call *call, Plan *plan, sqlite3_int64 before, bool dry_run);

#endif
