/* The parts of behalf_alter(): reading a statement of its script, and following what the script
 * does. */
#ifndef BEHALF_TRACK_MIGRATION_H
#define BEHALF_TRACK_MIGRATION_H

#include "capture/capture.h"

/* What a statement of a migration does, as far as its first words tell. */
typedef enum Action {
  ACTION_NONE, /* it leaves the schema alone */
  ACTION_RENAME_TABLE,
  ACTION_RENAME_COLUMN,
  ACTION_ADD_COLUMN,
  ACTION_DROP_COLUMN,
  ACTION_DROP_TABLE,
  ACTION_OTHER, /* any other CREATE, ALTER or DROP */
} Action;

typedef struct Statement {
  Action action;
  bool creates, on_trigger;
  const char *schema;            /* the database that it changes */
  const char *object;            /* what it creates, alters or drops */
  const char *table;             /* that, or the table that the index or the trigger is on */
  const char *column, *new_name; /* where the action has them */
} Statement;

/* Fails if the first statement of `sql` has no place in a migration. Call it before preparing that
 * statement, which is when a PRAGMA acts. */
PRIVATE void statement_screen(Call *call, const char *sql);

/* Reads a statement that SQLite has accepted, and has yet to run. */
PRIVATE Statement statement_read(Call *call, const char *sql);

/* The rows that broke a rule or a foreign key before a migration lifted it. There may be no more of
 * them afterwards. */
typedef struct Tally Tally;

/* Each adds to a list for the call's database. The first count of anything stands. */
PRIVATE void tally_rules(Call *call, Tally **list, const char *table);
PRIVATE void tally_orphans(Call *call, Tally **list, const char *parent);

/* Fails if more rows break a rule of the table than did. */
PRIVATE void tally_check_rules(Call *call, const Tally *list, const char *table);

/* Fails if more rows lack their parent than did. */
PRIVATE void tally_check_orphans(Call *call, const Tally *list);

/* One database's part in a call of behalf_alter().
 *
 * Our triggers stay in place while the script runs, unless a statement takes them away or needs
 * them gone. Each table whose definition changed is mended once, at the end, so the script may pass
 * through shapes that its rules would not fit. */
typedef struct Migration {
  const char *schema;
  bool installed; /* the database has our schema */
  struct Snapshot *snapshots;
  Tally *tallies;
  Names grown; /* the tables that are `only_grew` so far; see capture/registry.h */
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
