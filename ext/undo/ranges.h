/* Sets of log entries, as ranges of their seqs. */
#ifndef BEHALF_UNDO_RANGES_H
#define BEHALF_UNDO_RANGES_H

#include "base/base.h"

typedef struct Range {
  sqlite3_int64 first, last;
} Range;

typedef struct Ranges {
  Range *all; /* in order, and apart */
  int count;
} Ranges;

/* From the first two columns of the statement's present row. */
PRIVATE Range range_of_row(sqlite3_stmt *stmt);

/* Appends the part of the range that is within `bounds`, if there is any. */
PRIVATE void ranges_add(Call *call, Ranges *ranges, Range range, Range bounds);

/* What `ranges` have in common with those that a statement gives, in order. */
PRIVATE Ranges ranges_intersect(Call *call, Ranges ranges, sqlite3_stmt *others);

#endif
