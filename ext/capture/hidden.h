/* Keeping a masked or excluded column hidden when the registry no longer knows it by its name. */
#ifndef BEHALF_CAPTURE_HIDDEN_H
#define BEHALF_CAPTURE_HIDDEN_H

#include "capture/registry.h"

/* Hides each column of the table that is marked, and each new one that has a name which a hidden
 * column had before: in this table, or in another table that once had this one's name. */
PRIVATE void hidden_inherit(Call *call, Tracking *tracking);

/* Marks the columns that the registry's table `table_id` hides, on the live table `table`. Call it
 * while the registry still describes that table. sql/capture/stored/marks.sql says what a mark is.
 */
PRIVATE void hidden_mark(Call *call, sqlite3_int64 table_id, const char *table);

/* Marks each table that has our triggers, but not the name under which they record it. */
PRIVATE void hidden_mark_set_aside(Call *call);

/* Marks each table that is untracked. Format 1 had no marks. */
PRIVATE void hidden_mark_untracked(Call *call);

/* Takes the marks off a table, once the registry has what they said. */
PRIVATE void hidden_unmark(Call *call, const Tracking *tracking);

#endif
