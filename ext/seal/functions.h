#ifndef BEHALF_SEAL_FUNCTIONS_H
#define BEHALF_SEAL_FUNCTIONS_H

#include "base/function.h"

extern const Function seal_functions[];

#endif
