/* behalf_repair(). */
#ifndef BEHALF_TRACK_REPAIR_H
#define BEHALF_TRACK_REPAIR_H

#include "base/function.h"

extern const Function repair_functions[];

#endif
