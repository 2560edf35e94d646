/* behalf_alter(). */
#ifndef BEHALF_TRACK_ALTER_H
#define BEHALF_TRACK_ALTER_H

#include "base/function.h"

void migrate_alter(Call *call, const Args *args);

#endif
