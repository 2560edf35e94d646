/* The statements that made a tracked table, its indexes and the app's triggers on it. No trigger
 * fires for DROP TABLE, so they are kept beforehand, whenever we look at the table's shape. */
#ifndef BEHALF_CAPTURE_DEFINITION_H
#define BEHALF_CAPTURE_DEFINITION_H

#include "base/base.h"

/* Keeps them in behalf_meta, if the table is there and is tracked under that name. Nothing is kept
 * for a table with a hidden column: a DEFAULT is that column's value in many rows, a CHECK may list
 * its values, and the rows could not come back anyway. */
PRIVATE void definition_keep(Call *call, const char *table);

/* A dropped table that is being made anew. */
typedef struct Recreation {
  const char *table;
  Names made;     /* the names of the table, its indexes and its triggers, so far */
  Names triggers; /* the statements that are left for definition_add_triggers() */
} Recreation;

/* Makes a dropped table anew, empty, with its indexes. */
PRIVATE Recreation definition_create(Call *call, sqlite3_int64 table_id, const char *table);

/* For when the rows are back. No trigger saw them go, so none must see them come: a count that it
 * keeps, or a search index, still has them. */
PRIVATE void definition_add_triggers(Call *call, Recreation *recreation);

#endif
