/* Compares one live row after another with what history says of it. Memory does not grow with the
 * table or with the log. */
#ifndef BEHALF_CAPTURE_REPLAY_H
#define BEHALF_CAPTURE_REPLAY_H

#include "capture/cursor.h"
#include "capture/registry.h"

typedef struct Cell {
  bool differs;             /* history has another value, or another type */
  sqlite3_int64 changed_at; /* the seq of its last change; 0 if history has none */
  bool never_set;           /* the row is older than the column, and no change has set the cell */

  /* The rest is private. */
  int live_column; /* where the statement of live rows has it */
  bool valued;     /* its latest value in history has been compared */
  bool pending;    /* an entry changed it, and the head of that change is yet to be read */
} Cell;

typedef struct Replay {
  const Tracking *tracking;
  Cursor cursor;
  sqlite3_value *spilled;    /* see the template live_rows */
  sqlite3_int64 first_moved; /* see rowids.h */
  bool spills, has_lost_cells;
  /* The one column to compare, or -1, as at first, for all. With one, `alive` says nothing. */
  int only;
  const Place **wanted; /* room for cursor_skip()'s places */
  bool alive;           /* history has the row */
  Cell *cells;          /* one for each column of the table; use those that are logged */
} Replay;

/* Adds to the table's description what the template live_rows needs. Returns NULL on failure. */
PRIVATE Replay *replay_new(Call *call, const Tracking *tracking, Fields *description);

/* Moves `live`, a statement of the template live_rows, to its next row, and replays that. Returns
 * whether there is one. The row's key is the statement's first column. */
PRIVATE bool replay_next(Call *call, Replay *replay, sqlite3_stmt *live);

/* Whether history has that row, with the same value in each cell. */
PRIVATE bool replay_agrees(const Replay *replay);

/* What that row holds in the table's column `index`; NULL if the column's values are not logged. */
PRIVATE sqlite3_value *replay_value(const Replay *replay, sqlite3_stmt *live, int index);

#endif
