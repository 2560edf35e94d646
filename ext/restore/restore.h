/* behalf_restore(). A restore is an undo of all that has happened to some rows since a point, so
 * this subject only chooses those changes, and leaves the writing to undo/undo.h. */
#ifndef BEHALF_RESTORE_RESTORE_H
#define BEHALF_RESTORE_RESTORE_H

#include "capture/subject.h"
#include "undo/matches.h"

PRIVATE void restore_register(Call *call);

/* What to put back. */
typedef struct Restore {
  const Subject *subject;
  sqlite3_value *key; /* as history has it; NULL for the whole table */
  bool children;
  sqlite3_int64 point;
  const Filter *filter; /* if there is one, only its `matches` go, and the point is before them */
  Matches matches;
} Restore;

/* The last entry that a table had at the point, which is a seq or a time. It is an error if the
 * table was not tracked then, or has been pruned since. */
PRIVATE sqlite3_int64 restore_point(Call *call, sqlite3_int64 table_id, sqlite3_value *point);

/* The changes to take back. `point` is as it was given, since each child's table must have it too.
 * It is not read if a filter stood in its place. */
PRIVATE Matches restore_changes(Call *call, const Restore *restore, sqlite3_value *point);

#endif
