/* Bringing history level with a table that was not being recorded. */
#ifndef BEHALF_TRACK_RECONCILE_H
#define BEHALF_TRACK_RECONCILE_H

#include "base/template.h"
#include "track/registry.h"

/* Logs a delete for each row that is gone, a baseline for each that history lacks, and an update
 * for each that differs. Returns how many. The call is in upkeep, so none of them has an actor. */
sqlite3_int64 reconcile(Call *call, const Tracking *tracking, const Record *description);

#endif
