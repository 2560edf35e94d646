#include "forget/functions.h"

#include "forget/erase.h"
#include "forget/prune.h"

const Function forget_functions[] = {
    {"behalf_erase", "kind, id [, options]", 2, 3, erase_function, .innocuous = false},
    {"behalf_prune", "before [, options]", 1, 2, prune_function, .innocuous = false},
    {0},
};
