/* behalf_move() and behalf_reorder_statuses(). */
#ifndef BEHALF_STATUS_FUNCTIONS_H
#define BEHALF_STATUS_FUNCTIONS_H

#include "base/function.h"

extern const Function status_functions[];

#endif
