/* behalf_version(), behalf_init() and behalf_actor(). */
#ifndef BEHALF_SETUP_FUNCTIONS_H
#define BEHALF_SETUP_FUNCTIONS_H

#include "base/function.h"

extern const Function setup_functions[];

#endif
