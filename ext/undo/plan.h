/* An undo's plan: the target's changes, grouped by row, and what stands against reversing them.
 *
 * An undo has these stages, each in a file of its own:
 *
 *   plan.c       lists the target's changes, which are the plan's steps
 *   conflicts.c  groups the steps by row, and finds what other writers have changed since
 *   verify.c     makes sure that the live rows are as history has them
 *   schedule.c   reverses the steps, newest first, through reverse.c and write.c
 *   verify.c     finds what the app's triggers destroyed meanwhile
 *
 * Reversing one change at a time retraces states that the tables were really in. So it gets through
 * UNIQUE indexes and foreign keys where a jump to the first state would not. */
#ifndef BEHALF_UNDO_PLAN_H
#define BEHALF_UNDO_PLAN_H

#include "capture/cursor.h"
#include "capture/registry.h"
#include "capture/target.h"

typedef enum OnConflict { ON_CONFLICT_REFUSE, ON_CONFLICT_SKIP, ON_CONFLICT_FORCE } OnConflict;

typedef struct UndoTable {
  sqlite3_int64 id;
  Tracking *tracking;
  struct Writer *writer; /* see write.h */
  struct UndoTable *next;
} UndoTable;

/* A row that the target changed. Its key can change, so the plan follows the row through
 * the log. */
typedef struct Row {
  UndoTable *table;
  struct Step *first, *last;
  sqlite3_value *key; /* as of the log entry `key_seq` */
  sqlite3_int64 key_seq;
  bool displaced;             /* it is gone, and another row has moved onto its key */
  sqlite3_value *planned_key; /* `key` and `key_seq` before anything was undone */
  sqlite3_int64 planned_seq;
  /* Another writer's change that is to stay also keeps the target's earlier ones from being
   * reversed. For each column, only steps after this seq put an old value back. */
  sqlite3_int64 *reverse_cell_after;
  sqlite3_int64 reverse_row_after; /* only steps after this seq insert or delete the row again */
  bool *set_by_others; /* for each column: another writer has set it since, and the target
                        * never did */
  bool alive;          /* in history, before the undo */
  bool skipped;
  struct Row *next;
} Row;

/* One of the target's changes. */
typedef struct Step {
  sqlite3_int64 seq;
  Op op;
  UndoTable *table;
  Row *row;
  struct Step *earlier, *later; /* of the same row */
  bool done;
} Step;

typedef struct Plan {
  OnConflict on_conflict;
  const char *remedy; /* what goes before the option that a message suggests */
  bool foreign_keys;  /* PRAGMA foreign_keys is on */
  Names ignored;      /* columns whose updates are neither undone nor in conflict */
  Step *steps;        /* oldest first */
  int step_count;
  Row *rows;
  UndoTable *tables;
  JsonList *conflicts;
} Plan;

/* Gives an empty plan its steps and their tables. */
PRIVATE void plan_load(Call *call, Plan *plan, const Target *target);

/* Adds a row, which stands just before `step`, under the key that it had then. NULL on failure. */
PRIVATE Row *plan_add_row(Call *call, Plan *plan, const Step *step);

/* Finds the next change to the row after its `key_seq`, and moves its key along. Returns false if
 * there is none. An insert under the key of a row that is gone brings that row back. */
PRIVATE bool row_next_change(Call *call, Row *row, Change *change);

/* Forgets where the undo's own writes took the rows, after those writes are rolled back. */
PRIVATE void plan_rewind(Call *call, Plan *plan);

/* Fails the call if the plan refuses conflicts, and otherwise lists the problem. `problem` is the
 * rest of a sentence that starts with the row. */
PRIVATE void plan_conflict(Call *call, Plan *plan, const Row *row, const char *problem);

/* The same for a problem that even the option "force" cannot get past. */
PRIVATE void plan_obstacle(Call *call, Plan *plan, const Row *row, const char *problem);

/* "by Ana in change 7", for such a problem. */
PRIVATE const char *by_whom(Call *call, sqlite3_int64 seq);

/* The index of the table's column of that name; -1 if there is none that can be written. */
PRIVATE int plan_column(const UndoTable *table, const char *name);

/* The columns of the template cells_of_change. */
enum { CELL_COLUMN, CELL_OLD, CELL_NEW, CELL_MASKED };

#endif
