/* behalf_uninstall(). */
#ifndef BEHALF_TRACK_UNINSTALL_H
#define BEHALF_TRACK_UNINSTALL_H

#include "base/function.h"

void migrate_uninstall(Call *call, const Args *args);

#endif
