#ifndef BEHALF_FORGET_FUNCTIONS_H
#define BEHALF_FORGET_FUNCTIONS_H

#include "base/function.h"

extern const Function forget_functions[];

#endif
