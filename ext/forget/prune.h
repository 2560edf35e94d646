#ifndef BEHALF_FORGET_PRUNE_H
#define BEHALF_FORGET_PRUNE_H

#include "base/function.h"

/* behalf_prune(before [, options]) */
void prune_function(Call *call, const Args *args);

#endif
