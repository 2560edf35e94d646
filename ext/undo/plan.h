/* An undo's plan: the target's changes, grouped by row, and what stands against reversing them.
 *
 * An undo has these stages, each in a file of its own:
 *
 *   plan.c          lists the target's changes, which are the plan's steps
 *   others.c        for a restore, finds the steps that are other people's work
 *   conflicts.c     groups the steps by row, and finds what other writers have changed since
 *   verify.c        makes sure that the live rows are as history has them
 *   schedule.c      reverses the steps, newest first, through reverse.c and write.c
 *   correct.c       puts back what the app's triggers changed meanwhile in those rows
 *   side_effects.c  finds what they destroyed of other writers' work
 *
 * Reversing one change at a time retraces states that the tables were really in. So it gets through
 * UNIQUE indexes and foreign keys where a jump to the first state would not. */
#ifndef BEHALF_UNDO_PLAN_H
#define BEHALF_UNDO_PLAN_H

#include "capture/cursor.h"
#include "capture/registry.h"
#include "undo/undo.h"

typedef struct UndoTable {
  sqlite3_int64 id;
  Tracking *tracking;
  Names triggers;        /* the SQL of the app's own */
  Names stamped;         /* the columns that one of those sets on any update */
  struct Writer *writer; /* see write.h */
  struct UndoTable *next;
} UndoTable;

/* One column of a Row. */
typedef struct RowCell {
  /* Another writer's change that is to stay also keeps the target's earlier ones from being
   * reversed. Only steps after this seq put an old value back. */
  sqlite3_int64 reverse_after;
  bool set_by_others; /* since the target first changed the row, and the target never set it */

  /* These say what the undo's own writes, and the triggers that they fire, have done to it. */
  sqlite3_value *stood; /* its value before they first updated it; NULL until they do */
  bool masked;          /* history does not have that value */
  bool stamped;         /* a trigger sets it on every update, and has the last word */
} RowCell;

/* A row that the target changed. Its key can change, so the plan follows the row through
 * the log. */
typedef struct Row {
  UndoTable *table;
  struct Step *first, *last;
  RowCell *cells;
  sqlite3_value *key; /* as of the log entry `key_seq`, like the two flags that follow */
  sqlite3_int64 key_seq;
  bool alive;
  bool displaced;             /* it is gone, and another row has moved onto its key */
  sqlite3_value *planned_key; /* `key`, `key_seq` and `alive` before anything was undone */
  sqlite3_int64 planned_seq;
  bool planned_alive;
  bool in_conflict; /* another writer's change or an obstacle is in its way */
  bool unchanged;   /* its steps cancel out, and nobody else has touched what they wrote */
  bool skipped;     /* none of its steps is reversed */
  struct Row *next;
} Row;

/* One of the target's changes. */
typedef struct Step {
  sqlite3_int64 seq;
  Op op;
  UndoTable *table;
  Row *row;
  struct Step *earlier, *later; /* of the same row */
  const struct Step *awaits;    /* a step of the row that last blocked it, or NULL */
  bool done;
} Step;

typedef struct Plan {
  OnConflict on_conflict;
  bool dry_run;
  sqlite3_int64 before; /* the newest seq before the undo's own */
  const char *remedy;   /* what goes before the option that a message suggests */
  bool foreign_keys;    /* PRAGMA foreign_keys is on */
  Names ignored;        /* columns whose updates are neither undone nor in conflict */
  Names columns;        /* if there are any, only the steps' cells in these are reversed */
  Step *steps;          /* oldest first */
  int step_count;
  Row *rows;
  UndoTable *tables;
  Names spared; /* the tables that the target changed, and whose option "undo" is false */
  JsonList *conflicts;
  Matches overwrites;  /* the steps that plan_overwrite() has listed, so that none is named twice */
  struct Fates *fates; /* see later.c */
} Plan;

/* Gives an empty plan its steps and their tables. The changes to a spared table are no steps. */
PRIVATE void plan_load(Call *call, Plan *plan, Matches changes);

/* Whether the steps' changes to that column are to be reversed. */
PRIVATE bool plan_covers(const Plan *plan, const char *column);

/* Whether history had the row that the change `seq` updated or deleted. It has not when a foreign
 * key's action or the app's trigger writes to a row before the row's insert, or its new key, is
 * logged. That later entry holds the row as they left it, so an undo passes over the change. */
PRIVATE bool change_found_row(Call *call, sqlite3_int64 table_id, sqlite3_int64 seq);

/* The step that is the change `seq`, or NULL. */
PRIVATE Step *plan_step(const Plan *plan, sqlite3_int64 seq);

/* Adds a row, which stands just before `step`, under the key that it had then. NULL on failure. */
PRIVATE Row *plan_add_row(Call *call, Plan *plan, const Step *step);

/* Whether a trigger of the app's sets the column on every update. */
PRIVATE bool column_is_stamped(const UndoTable *table, int index);

/* The row's first step that is no update, or NULL. */
PRIVATE const Step *first_insert_or_delete(const Row *row);

/* Whether the undo must leave the cell as it stood, unless a step restores it. */
PRIVATE bool cell_belongs_to_others(const Row *row, int index);

/* Finds the next change to the row after its `key_seq`, and moves its key along. Returns false if
 * there is none. An insert under the key of a row that is gone brings that row back. */
PRIVATE bool row_next_change(Call *call, Row *row, Change *change);

/* Forgets where the undo's own writes took the rows, after those writes are rolled back. */
PRIVATE void plan_rewind(Call *call, Plan *plan);

/* Fails the call if the plan refuses conflicts, and otherwise lists the problem. `problem` is the
 * rest of a sentence that starts with the row, and `seq` is the change that caused it, or 0. */
PRIVATE void plan_conflict(Call *call, Plan *plan, Row *row, const char *problem,
                           sqlite3_int64 seq);

/* The same for a step that is another writer's change. */
PRIVATE void plan_overwrite(Call *call, Plan *plan, const Step *step);

/* The same for a problem that even the option "force" cannot get past. */
PRIVATE void plan_obstacle(Call *call, Plan *plan, Row *row, const char *problem);

/* The same for a problem that cannot be skipped, and whose row may be outside the plan. */
PRIVATE void plan_side_effect(Call *call, Plan *plan, const char *table, sqlite3_value *key,
                              const char *problem);

/* The same for a row of a table whose option "undo" is false. Not even "force" gets past that,
 * since no later undo could take it back. */
PRIVATE void plan_trespass(Call *call, Plan *plan, const char *table, sqlite3_value *key,
                           bool deleted);

/* "by Ana in change 7", for such a problem. */
PRIVATE const char *by_whom(Call *call, sqlite3_int64 seq);

/* The index of the table's column of that name; -1 if there is none that can be written. */
PRIVATE int plan_column(const UndoTable *table, const char *name);

/* The columns of the template cells_of_change. */
enum { CELL_COLUMN, CELL_OLD, CELL_NEW, CELL_MASKED };

#endif
