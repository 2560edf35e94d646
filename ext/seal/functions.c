#include "seal/functions.h"

const Function seal_functions[] = {
    {0},
};
