/* Starting and stopping the recording of one table. The call has begun to write. */
#ifndef BEHALF_CAPTURE_CAPTURE_H
#define BEHALF_CAPTURE_CAPTURE_H

#include "capture/registry.h"

typedef struct Outcome {
  bool changed;       /* the registry or the triggers had to be written */
  sqlite3_int64 rows; /* logged to bring history level with the table */
} Outcome;

/* Makes the file record the table as `tracking` describes it. If it does so already, the rows are
 * compared with history only when `thorough` is set. */
PRIVATE Outcome capture_start(Call *call, Tracking *tracking, bool thorough);

/* Whether a tracked table has gained or lost a column, or was rebuilt, since it was last mended. */
PRIVATE bool capture_is_behind(Call *call, const Tracking *tracking);

/* Whether the file records the table as it is now, so that history can be taken to be level with
 * it. This reads none of its rows. */
PRIVATE bool capture_is_current(Call *call, const Tracking *tracking);

PRIVATE void capture_stop(Call *call, sqlite3_int64 table_id);

/* The names of the triggers in the file that record that table. */
PRIVATE Names capture_trigger_names(Call *call, sqlite3_int64 table_id);

/* Marks as `blank` each new column that is NULL in every row. History reads a cell as NULL until an
 * entry after its column's `since` tells otherwise, so such a column needs no entries. Returns
 * whether every logged column that awaits a place is blank. Call it before registry_save(). */
PRIVATE bool reconcile_blanks(Call *call, Tracking *tracking);

/* The next two bring history level with a table that was not being recorded, and return how many
 * changes they logged. The call is in upkeep (see scope/stack.h), so no change has an actor. */

/* Logs a delete for each row that is gone or may have been renumbered. Call it before the registry
 * takes the table's new shape, so that each delete is read with the columns and the key that its
 * row had. */
PRIVATE sqlite3_int64 reconcile_vanished(Call *call, const Tracking *tracking,
                                         const Fields *description);

/* Logs a baseline for each row that history lacks, and an update for each that differs. */
PRIVATE sqlite3_int64 reconcile_live(Call *call, const Tracking *tracking, Fields *description);

/* Readies the file for a table whose deleted rows are erased by its triggers. Returns whether the
 * file lacked something. */
PRIVATE bool deleted_rows_install(Call *call);

/* Erases the rows that were logged as deleted after `since` without those triggers. `is_new` says
 * that the triggers were just made. */
PRIVATE void deleted_rows_erase(Call *call, sqlite3_int64 table_id, sqlite3_int64 since,
                                bool is_new);

/* The options of behalf_track(), as they apply to a table. */
typedef struct Settings {
  const Option *lists[TREATMENTS];             /* for TREAT_MASK and TREAT_EXCLUDE */
  const Option *require_actor, *erase_deleted; /* may be NULL */
  const Option *undo;                          /* only behalf_track has it, and stores it */
  const Option *streamed;                      /* may be NULL */
  bool all_tables;                             /* the lists speak of every table, and only add */
  bool partial;                                /* the migration stopped half-way */
  const char *remedy; /* for a secret that may have a new name; NULL for behalf_track's own */
} Settings;

/* Sets each column's treatment, and the two flags. What no option speaks of stays as it was; so
 * does everything if `settings` is NULL. */
PRIVATE void settings_apply(Call *call, const Settings *settings, Tracking *tracking);

/* Fails if a new column may be a renamed secret. Call it after settings_apply(), for a table that
 * is to be recorded. */
PRIVATE void settings_refuse_exposure(Call *call, const Settings *settings,
                                      const Tracking *tracking);

/* Fails if a list has a name that is no column of any of those tables. */
PRIVATE void settings_check_names(Call *call, const Settings *settings, Names tables);

#endif
