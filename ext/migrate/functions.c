#include "migrate/functions.h"

const Function migrate_functions[] = {
    {0},
};
