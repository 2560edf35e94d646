/* Bringing history level with a table that was not being recorded. */
#ifndef BEHALF_CAPTURE_RECONCILE_H
#define BEHALF_CAPTURE_RECONCILE_H

#include "base/template.h"
#include "capture/registry.h"

/* Both return how many changes they logged. The call is in upkeep, so none has an actor. */

/* Logs a delete for each row that is gone. Call it before the registry takes the table's new shape,
 * so that each delete is read with the columns and the key that its row had. */
sqlite3_int64 reconcile_vanished(Call *call, const Record *description);

/* Logs a baseline for each row that history lacks, and an update for each that differs. */
sqlite3_int64 reconcile_live(Call *call, const Tracking *tracking, Record *description);

#endif
