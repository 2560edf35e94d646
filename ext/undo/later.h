/* What became of the changes that others made after the target's first. */
#ifndef BEHALF_UNDO_LATER_H
#define BEHALF_UNDO_LATER_H

#include "undo/plan.h"

/* An undo counts here only if it has not been undone in its turn. */
typedef enum Fate {
  FATE_STANDS,
  /* An undo took the change back. */
  FATE_UNDONE,
  /* An undo made the change, and took back only what came after the target's first change. */
  FATE_UNDOES_LATER,
  /* An undo made the change, and reached back to the target's first change or beyond. */
  FATE_UNDOES_EARLIER
} Fate;

PRIVATE Fate fate_of(Call *call, Plan *plan, sqlite3_int64 seq);

/* Frees what fate_of() has read, which holds only while the plan has the same first step. */
PRIVATE void fates_forget(Plan *plan);

#endif
