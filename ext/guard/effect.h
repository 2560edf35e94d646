/* The effect of some writes: their changes, cell by cell, in memory, so that it outlasts a
 * rollback. */
#ifndef BEHALF_GUARD_EFFECT_H
#define BEHALF_GUARD_EFFECT_H

#include "undo/write.h"

/* In these, a value that is NULL is a NULL pointer. */
typedef struct EditCell {
  const Column *column;
  sqlite3_value *old_value, *new_value;
  bool masked;
} EditCell;

/* One change to one row. */
typedef struct Edit {
  UndoTable *table;
  Op op; /* OP_INSERT, OP_UPDATE or OP_DELETE */
  sqlite3_value *key, *old_key;
  bool automatic;  /* it is an insert, and SQLite chose its rowid */
  EditCell *cells; /* in the order of the table's columns */
  int cell_count;
  int step; /* its place in the effect, from 1 */
  struct Edit *next;
  struct Edit *later; /* the same row's next edit, which apply.c fills in */
} Edit;

/* Start one as {0}. All of it belongs to the call. */
typedef struct Effect {
  Edit *first, *last;
  int count;
  UndoTable *tables;
} Effect;

/* The effect's entry for a table, which is made if need be. NULL on failure, as when the table is
 * not being recorded as it now is. */
PRIVATE UndoTable *effect_table(Call *call, Effect *effect, sqlite3_int64 table_id);

/* The columns of the template changes_since. */
enum { EDIT_SEQ, EDIT_TABLE_ID, EDIT_OP, EDIT_KEY, EDIT_OLD_KEY };

/* The change that such a statement stands on, without the cells that it left as they were. NULL if
 * nothing remains of it, and on failure. `cells` is of the template cells_of_change. */
PRIVATE Edit *edit_read(Call *call, UndoTable *table, sqlite3_stmt *changes, sqlite3_stmt *cells);

/* What the log has after the seq `before`. An effect that is too large to hold is an error. */
PRIVATE Effect effect_of_log(Call *call, sqlite3_int64 before);

/* These write and read the cells of a proposal. For the first, the call is in upkeep. */
PRIVATE void effect_store(Call *call, const Effect *effect, sqlite3_int64 proposal);
PRIVATE Effect effect_load(Call *call, sqlite3_int64 proposal);

/* A row's place in a Map. */
PRIVATE sqlite3_uint64 hash_of_row(sqlite3_int64 table_id, sqlite3_value *key);

/* `row 7 of "orders"`, for a message. */
PRIVATE const char *edit_row_name(Call *call, const Edit *edit);

PRIVATE const char *edit_verb(const Edit *edit);

#endif
