/* behalf_version(), behalf_init() and behalf_actor(). */
#ifndef BEHALF_SCOPE_SETUP_H
#define BEHALF_SCOPE_SETUP_H

#include "base/function.h"

extern const Function setup_functions[];

#endif
