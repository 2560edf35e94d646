/* What became of the changes that others made after the target's first. */
#ifndef BEHALF_UNDO_LATER_H
#define BEHALF_UNDO_LATER_H

#include "undo/plan.h"

typedef enum Fate {
  FATE_STANDS,
  FATE_UNDONE,        /* an undo took it back, and that undo has not been undone in its turn */
  FATE_UNDOES_LATER,  /* such an undo made it, to take back only changes that came after that first
                       */
  FATE_UNDOES_EARLIER /* such an undo made it, and reached further back */
} Fate;

PRIVATE Fate fate_of(Call *call, Plan *plan, sqlite3_int64 seq);

#endif
