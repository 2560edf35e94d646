/* A tracked table as the fields that fill the templates about its rows and its triggers. */
#ifndef BEHALF_CAPTURE_DESCRIBE_H
#define BEHALF_CAPTURE_DESCRIBE_H

#include "capture/registry.h"

/* Returns NULL on failure. */
PRIVATE Fields *describe(Call *call, const Tracking *tracking);

/* Only the table's name and key, which is enough to find a row and far quicker. */
PRIVATE Fields *describe_rows(Call *call, const Tracking *tracking);

/* Sets the fields that every mention of a column has. Returns `fields`. */
PRIVATE Fields *describe_column(Call *call, Fields *fields, const Tracking *tracking,
                                const Column *column);

/* Adds the `identities`: the key and the UNIQUE indexes by which a REPLACE finds the row that it
 * overwrites. */
PRIVATE void describe_identities(Call *call, Fields *fields, const Tracking *tracking);

/* Sets the fields of the phrase changes_other_cells, for those columns of a table. */
PRIVATE void describe_chosen_cells(Call *call, Fields *fields, const Place *places, Names columns);

/* Whether the column's values, and not only its changes, are in the log. */
PRIVATE bool describe_is_readable(const Tracking *tracking, int index);

/* The highest part that any column is in. */
PRIVATE int describe_last_part(const Tracking *tracking);

#endif
