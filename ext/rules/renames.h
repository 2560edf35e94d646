/* Carrying history, settings and rules over to a new name. Each rename is an event in the call's
 * present scope. The call has begun to write, and the triggers are left for rules_apply(). */
#ifndef BEHALF_RULES_RENAMES_H
#define BEHALF_RULES_RENAMES_H

#include "capture/witness.h"

/* The renames of a list happened at once, so names may have been swapped. The list is used up.
 * History that had one of the new names is kept under that name and " (former)". */
PRIVATE void renames_of_tables(Call *call, Rename *renames);

/* `table` is the name that the registry and the rules have. */
PRIVATE void renames_of_columns(Call *call, const char *table, Rename *renames);

/* The tables that ALTER TABLE has renamed, and that we still know by their old names. */
PRIVATE Rename *renames_find_tables(Call *call);

/* Follows those, and the renamed columns of one table. Who renamed them is unknown, so the events
 * have no actor. */
PRIVATE void renames_follow(Call *call, const char *table);

/* Its two halves, for a caller with many tables. The second returns whether it found a rename. */
PRIVATE void renames_follow_tables(Call *call);
PRIVATE bool renames_follow_columns(Call *call, const char *table);

/* The same for every table's columns. Returns the tables in which it found anything. */
PRIVATE Names renames_follow_all(Call *call);

/* Writes a column's new name into the stored declarations of a table's rules, and returns whether
 * any had the column. `table` is the name that behalf_rules has. The call is in upkeep. The rules'
 * triggers are left as they are. */
PRIVATE bool rules_reword(Call *call, const char *table, const Rename *rename);

#endif
