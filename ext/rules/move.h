/* behalf_move() and behalf_reorder_statuses(). */
#ifndef BEHALF_RULES_MOVE_H
#define BEHALF_RULES_MOVE_H

#include "base/function.h"

extern const Function status_functions[];

#endif
