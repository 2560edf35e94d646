/* An undo's writes to one row of one table. */
#ifndef BEHALF_UNDO_WRITE_H
#define BEHALF_UNDO_WRITE_H

#include "undo/plan.h"

/* The values to give a row: one for each column and then one for the rowid, NULL to leave it. */
typedef sqlite3_value **Values;

/* Prepares a table for the functions below. What it allocates lasts as long as the plan. */
PRIVATE void writer_open(Call *call, UndoTable *table, bool foreign_keys_on);

/* Empty values that belong to the call. */
PRIVATE Values values_new(Call *call, const UndoTable *table);

PRIVATE bool has_any_value(const Row *row, Values values);

PRIVATE bool row_exists(Call *call, const Row *row);

/* These return NULL if the write was made or not needed, and otherwise why it could not be. */
PRIVATE const char *row_update(Call *call, const Row *row, Values values);
PRIVATE const char *row_insert(Call *call, const Row *row, Values values);
PRIVATE const char *row_delete(Call *call, const Row *row);

/* One of those three writes, for a caller that will look at the log. What stands in its way is an
 * error. An insert or an update must have a value. */
PRIVATE void row_write(Call *call, const Row *row, Op op, Values values);

/* Whether the row is there, with a value other than those given. */
PRIVATE bool row_differs(Call *call, const Row *row, Values values);

/* A row that refers to another through a foreign key. */
typedef struct Child {
  const char *table; /* NULL if there is none */
  sqlite3_int64 seq; /* its last change; 0 if history has none */
} Child;

/* Which rows count as children. */
typedef struct ChildSearch {
  sqlite3_int64 since; /* not those that referred to the parent's key before this change */
  Values values; /* if given, only those that would lose their parent if it took these values */
  bool (*excuses)(Call *call, const Plan *plan, sqlite3_int64 table_id, sqlite3_value *key);
  const Plan *plan; /* for `excuses`, which may be NULL, and names further rows that do not count */
} ChildSearch;

PRIVATE Child row_find_child(Call *call, const Row *row, const ChildSearch *search);

/* Whether the table has a foreign key of its own. */
PRIVATE bool table_has_parents(const UndoTable *table);

/* A table in which this row's parent is missing, or NULL. Only the foreign keys on columns that
 * have a value in `values` count. Where they are off, the parent must have been there before the
 * change `since`. */
PRIVATE const char *row_missing_parent(Call *call, const Row *row, Values values,
                                       sqlite3_int64 since);

#endif
