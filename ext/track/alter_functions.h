#ifndef BEHALF_TRACK_ALTER_FUNCTIONS_H
#define BEHALF_TRACK_ALTER_FUNCTIONS_H

#include "base/function.h"

extern const Function migrate_functions[];

#endif
