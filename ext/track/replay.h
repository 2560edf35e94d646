/* Sets one live row after another beside what history says of it. Memory does not grow with the
 * table or with the log. */
#ifndef BEHALF_TRACK_REPLAY_H
#define BEHALF_TRACK_REPLAY_H

#include "track/registry.h"

typedef struct Cell {
  int live_column;          /* in the statement of live rows; 0 if its values are not logged */
  bool differs;             /* history has another value, or another type */
  sqlite3_int64 changed_at; /* the seq of its last change; 0 if history has none */
  bool valued, pending;     /* private */
} Cell;

typedef struct Replay {
  const Tracking *tracking;
  sqlite3_stmt *entries;
  bool alive;  /* history has the row */
  Cell *cells; /* one for each column of the table; use those that are logged */
} Replay;

/* Returns NULL on failure. */
Replay *replay_new(Call *call, const Tracking *tracking);

/* Replays the row on which `live`, a statement of the template live_rows, stands. */
void replay_row(Call *call, Replay *replay, sqlite3_stmt *live);

#endif
