/* The triggers that show what ALTER TABLE has renamed; sql/capture/stored/witness.sql says how. */
#ifndef BEHALF_CAPTURE_WITNESS_H
#define BEHALF_CAPTURE_WITNESS_H

#include "base/base.h"

typedef struct Rename {
  const char *from, *to;
  struct Rename *next;
} Rename;

/* Appends to a list, unless it renames `from` already. The names are borrowed. */
PRIVATE void rename_add(Call *call, Rename **list, const char *from, const char *to);

/* The new name that the list gives to `name`, or else `name` itself. */
PRIVATE const char *rename_follow(const Rename *renames, const char *name);

/* How many of the renames give that name. */
PRIVATE int rename_count_givers(const Rename *renames, const char *name);

/* Appends a column to `named_columns`, the list that a witness is rendered from. */
PRIVATE void witness_add(Call *call, Fields *fields, const char *column);

/* The same, as a witness that was made before those renames now shows the column. */
PRIVATE void witness_add_renamed(Call *call, Fields *fields, const char *column,
                                 const Rename *renames);

/* The columns of a table that were renamed since its witnesses were made. */
PRIVATE Rename *witness_renames(Call *call, const char *table);

/* The id under which the triggers on a live table record it, or 0. */
PRIVATE sqlite3_int64 witness_table_id(Call *call, const char *table);

/* Makes the table's witnesses again, so that they show no rename. They leave out the column
 * `except`, which may be NULL. A suspended table stays so. */
PRIVATE void witness_restate(Call *call, const char *table, const char *except);

/* Gives a table whose witness went in a rebuild one that lists no column, to follow its name by. */
PRIVATE void witness_replace(Call *call, const char *table);

#endif
