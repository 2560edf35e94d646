/* The statements that made a tracked table and its indexes. No trigger fires for DROP TABLE, so
 * they are kept beforehand, whenever we look at the table's shape. */
#ifndef BEHALF_CAPTURE_DEFINITION_H
#define BEHALF_CAPTURE_DEFINITION_H

#include "base/base.h"

/* Keeps them in behalf_meta, if the table is there and is tracked under that name. Nothing is kept
 * for a table with a hidden column: a DEFAULT is that column's value in many rows, a CHECK may list
 * its values, and the rows could not come back anyway. */
PRIVATE void definition_keep(Call *call, const char *table);

/* Makes a dropped table anew, empty, with its indexes. Returns the names of all that it made. */
PRIVATE Names definition_create(Call *call, sqlite3_int64 table_id, const char *table);

#endif
