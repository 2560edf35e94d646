/* What a statement of a migration does, as far as its first words tell. */
#ifndef BEHALF_TRACK_STATEMENT_H
#define BEHALF_TRACK_STATEMENT_H

#include "base/call.h"

typedef enum Action {
  ACTION_NONE, /* it leaves the schema alone */
  ACTION_RENAME_TABLE,
  ACTION_RENAME_COLUMN,
  ACTION_DROP_COLUMN,
  ACTION_DROP_TABLE,
  ACTION_OTHER, /* any other CREATE, ALTER or DROP */
} Action;

typedef struct Statement {
  Action action;
  bool creates;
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

#endif
