/* Starting and stopping the recording of one table. The call has begun to write. */
#ifndef BEHALF_CAPTURE_CAPTURE_H
#define BEHALF_CAPTURE_CAPTURE_H

#include "base/names.h"
#include "capture/registry.h"

typedef struct Outcome {
  bool changed;       /* the registry or the triggers had to be written */
  sqlite3_int64 rows; /* logged to bring history level with the table */
} Outcome;

/* Makes the file record the table as `tracking` describes it. If it does so already, the rows are
 * compared with history only when `thorough` is set. */
Outcome capture_start(Call *call, Tracking *tracking, bool thorough);

void capture_stop(Call *call, sqlite3_int64 table_id);

/* The names of the triggers in the file that record that table. */
Names capture_trigger_names(Call *call, sqlite3_int64 table_id);

#endif
