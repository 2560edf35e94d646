/* The changes that a diff, an undo or a restore is about, and finding a filter's. */
#ifndef BEHALF_UNDO_MATCHES_H
#define BEHALF_UNDO_MATCHES_H

#include "capture/log.h"
#include "undo/filter.h"

/* A change that was chosen. */
typedef struct Match {
  sqlite3_int64 seq, table_id;
  Op op;
} Match;

typedef struct Matches {
  Match *all; /* oldest first */
  int count;
  Names columns; /* if there are any, only the cells of these count */
} Matches;

/* From a row of the template entries_in_range or target_entries. */
PRIVATE Match match_of_row(sqlite3_stmt *stmt);

/* The match that is the change `seq`, or NULL. */
PRIVATE const Match *matches_find(Matches matches, sqlite3_int64 seq);

/* For matches that were added out of order, or more than once. */
PRIVATE void matches_sort(Matches *matches);

/* Keeps only the changes that are among `others` too, and of those only the others' columns. */
PRIVATE void matches_intersect(Matches *matches, Matches others);

PRIVATE void matches_add(Call *call, Matches *matches, Match match);

/* The changes that match. A baseline never does, since nobody made it. It is an error if a prune
 * may have taken some, except, when `undoing`, from a table that no undo touches. */
PRIVATE Matches matches_of_filter(Call *call, const Filter *filter, bool undoing);

#endif
