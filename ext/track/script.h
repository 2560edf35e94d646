/* One database's part in a call of behalf_alter().
 *
 * Our triggers stay in place while the script runs, unless a statement takes them away or needs
 * them gone. Each table whose definition changed is mended once, at the end, so the script may pass
 * through shapes that its rules would not fit. */
#ifndef BEHALF_TRACK_SCRIPT_H
#define BEHALF_TRACK_SCRIPT_H

#include "base/json_list.h"
#include "capture/settings.h"
#include "track/statement.h"
#include "track/tally.h"

typedef struct Migration {
  const char *schema;
  bool installed; /* the database has our schema */
  struct Snapshot *snapshots;
  Tally *tallies;
  struct Migration *next;
} Migration;

typedef struct MigrationSummary {
  JsonList *altered, *dropped;
  sqlite3_int64 rows;
} MigrationSummary;

/* For all of these, the call points at the database. */

/* Begins to write, and notes how the tables stand. Returns NULL on failure. */
PRIVATE Migration *migration_begin(Call *call);

/* Runs a statement that changes the schema, and records it as `text`. */
PRIVATE void migration_run(Call *call, Migration *migration, const Statement *statement,
                           sqlite3_stmt *stmt, const char *text);

/* Mends the tables that changed, and lets go of those that were dropped. */
PRIVATE void migration_finish(Call *call, const Migration *migration, const Settings *settings,
                              MigrationSummary *summary);

#endif
