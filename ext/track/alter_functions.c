#include "track/alter_functions.h"

#include "track/alter.h"
#include "track/uninstall.h"

const Function migrate_functions[] = {
    {"behalf_alter", "sql [, options]", 1, 2, migrate_alter, .innocuous = false},
    {"behalf_uninstall", "confirmation [, options]", 0, 2, migrate_uninstall, .innocuous = false},
    {0},
};
