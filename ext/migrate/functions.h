#ifndef BEHALF_MIGRATE_FUNCTIONS_H
#define BEHALF_MIGRATE_FUNCTIONS_H

#include "base/function.h"

extern const Function migrate_functions[];

#endif
