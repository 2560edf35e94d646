/* Carrying out an undo's plan. */
#ifndef BEHALF_UNDO_EXECUTE_H
#define BEHALF_UNDO_EXECUTE_H

#include "undo/plan.h"

/* Reverses the plan's steps, and lists each in `done`, if that is not NULL. Returns how many. */
int execute_plan(Call *call, Plan *plan, JsonList *done);

#endif
