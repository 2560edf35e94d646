/* behalf_repair(). */
#ifndef BEHALF_TRACK_REPAIR_H
#define BEHALF_TRACK_REPAIR_H

#include "base/function.h"

extern const Function repair_functions[];

/* Mends each table as behalf_repair() does, which gives it this revision's triggers. That alone is
 * no event. A table that cannot be mended is left for behalf_check to report. */
void repair_for_upgrade(Call *call);

#endif
