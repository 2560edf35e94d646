/* Reversing one step: which values go back, and which rows stand in the way. */
#ifndef BEHALF_UNDO_REVERSE_H
#define BEHALF_UNDO_REVERSE_H

#include "undo/write.h"

/* One try at reversing all of a plan's steps.
 *
 * Where the target deleted a row and inserted it again under the same key, an attempt leaves the
 * row in place and only updates it, for the sake of the rows that refer to it. If such a row blocks
 * another step, as it can through a UNIQUE index, a second attempt deletes it after all. */
typedef struct Attempt {
  Plan *plan;
  sqlite3_stmt *cells;     /* of the template cells_of_change */
  bool deletes_reinserted; /* this is that second attempt */
  bool kept_reinserted;    /* such a row has been left in place */
} Attempt;

/* Which of the rows that refer to a row keep it from being deleted, or from changing its key. */
typedef enum Blockers {
  ALL_CHILDREN,
  CHILDREN_THAT_STAY, /* not those that the plan is about to delete */
  NO_CHILDREN
} Blockers;

/* Reverses a step, and fills the empty `values` with what it writes. Returns NULL, or else what
 * stands in the way, as the rest of a sentence about the row. */
PRIVATE const char *reverse_step(Call *call, Attempt *attempt, const Step *step, Values values,
                                 Blockers blockers);

/* The row that refers to the step's row and stands in the way, if there is one. */
PRIVATE Child blocking_child(Call *call, const Plan *plan, const Step *step, Values values,
                             Blockers blockers);

/* That, as the rest of a sentence about the step's row; NULL if there is none. */
PRIVATE const char *child_problem(Call *call, Child child);

/* Whether the row is there once its steps are reversed, or skipped. */
PRIVATE bool row_is_to_exist(const Row *row);

/* What a row should hold once all its steps are reversed: for each cell, the oldest value that a
 * step puts back. NULL for a row that is skipped, or is not to exist. */
PRIVATE Values final_values(Call *call, const Attempt *attempt, Row *row);

/* Follows the row to the end of the log. The undo's own writes, and the cascades that they cause,
 * can change its key. Notes in its cells what they replaced. */
PRIVATE void row_catch_up(Call *call, const Attempt *attempt, Row *row);

#endif
