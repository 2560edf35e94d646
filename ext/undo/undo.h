/* behalf_undo(). */
#ifndef BEHALF_UNDO_UNDO_H
#define BEHALF_UNDO_UNDO_H

#include "base/base.h"

PRIVATE void undo_register(Call *call);

/* Undoes one of our turns, as behalf_undo() does with no options. */
PRIVATE void undo_turn(Call *call, const char *turn, const char *session);

#endif
