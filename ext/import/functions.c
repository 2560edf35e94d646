#include "import/functions.h"

const Function import_functions[] = {
    {0},
};
