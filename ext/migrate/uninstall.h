/* behalf_uninstall(). */
#ifndef BEHALF_MIGRATE_UNINSTALL_H
#define BEHALF_MIGRATE_UNINSTALL_H

#include "base/function.h"

void migrate_uninstall(Call *call, const Args *args);

#endif
