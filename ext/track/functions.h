/* behalf_track() and behalf_untrack(). */
#ifndef BEHALF_TRACK_FUNCTIONS_H
#define BEHALF_TRACK_FUNCTIONS_H

#include "base/function.h"

extern const Function track_functions[];

#endif
