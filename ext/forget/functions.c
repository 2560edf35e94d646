#include "forget/functions.h"

const Function forget_functions[] = {
    {0},
};
