/* An undo's plan: the target's changes, grouped by row, and what history says against reversing
 * them.
 *
 * The changes are reversed one by one, newest first. That retraces states that the tables were
 * really in, so it gets through UNIQUE indexes and foreign keys where jumping to the first state
 * would not. */
#ifndef BEHALF_UNDO_PLAN_H
#define BEHALF_UNDO_PLAN_H

#include "base/json_list.h"
#include "base/names.h"
#include "capture/cursor.h"
#include "capture/registry.h"
#include "capture/target.h"

typedef enum OnConflict { REFUSE, SKIP, FORCE } OnConflict;

typedef struct UndoTable {
  sqlite3_int64 id;
  Tracking *tracking;
  struct Record *description;
  sqlite3_stmt *cells;   /* of the template cells_of_change, while the plan is carried out */
  Names ignored;         /* the plan's */
  struct Writer *writer; /* see write.h */
  struct UndoTable *next;
} UndoTable;

typedef struct Row {
  UndoTable *table;
  struct Step *first, *last;
  sqlite3_value *key; /* as of the log entry `key_seq` */
  sqlite3_int64 key_seq;
  bool displaced;             /* it is gone, and another row has moved onto its key */
  sqlite3_value *planned_key; /* `key` and `key_seq` before anything was undone */
  sqlite3_int64 planned_seq;
  sqlite3_int64 *floors; /* for each column: only changes after that seq are reversed */
  sqlite3_int64 floor;   /* the same for the row's inserts and deletes */
  bool *theirs; /* for each column: another writer has set it since, and the target never did */
  bool alive;   /* in history, before the undo */
  bool skipped;
  struct Row *next;
} Row;

typedef struct Step {
  sqlite3_int64 seq;
  int op;
  UndoTable *table;
  Row *row;
  struct Step *earlier, *later; /* of the same row */
  bool done;
} Step;

typedef struct Plan {
  OnConflict on_conflict;
  const char *remedy; /* what goes before the option that a message suggests */
  bool enforced;      /* foreign keys are on */
  Names ignored;      /* columns whose updates are neither undone nor in conflict */
  Step *steps;        /* oldest first */
  int step_count;
  Row *rows;
  UndoTable *tables;
  JsonList *conflicts;
} Plan;

/* Fills a plan that has no steps, rows or tables yet. */
void plan_make(Call *call, Plan *plan, const Target *target);

/* Forgets where the undo's own writes took the rows, after those are rolled back. */
void plan_rewind(Call *call, Plan *plan);

/* Fails the call under REFUSE, and otherwise lists the problem. It follows the name of the row. */
void plan_conflict(Call *call, Plan *plan, const Row *row, const char *problem);

/* The same for what even FORCE cannot get past. */
void plan_obstacle(Call *call, Plan *plan, const Row *row, const char *problem);

/* The index of the table's column of that name, or -1. */
int plan_column(const UndoTable *table, const char *name);

/* Finds the next change to the row after its `key_seq`, and moves its key along. Returns false if
 * there is none. An insert under the key of a row that is gone brings that row back. */
bool plan_next_change(Call *call, Row *row, Change *change);

#endif
