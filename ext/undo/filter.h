/* The filter: one JSON object that chooses changes, for a diff or an undo. docs/diff.md lists its
 * members.
 *
 * Nearly every member stands for some ranges of the log: the runs of a session, the stretch between
 * two times, the changes of one row. A filter is read into the intersection of those, so only the
 * entries inside it are ever looked at. */
#ifndef BEHALF_UNDO_FILTER_H
#define BEHALF_UNDO_FILTER_H

#include "capture/log.h"
#include "capture/target.h"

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

PRIVATE void matches_add(Call *call, Matches *matches, Match match);

typedef struct Filter Filter;

/* Reads a filter, and points the call at the database that it is about. That is `schema`, unless
 * that is NULL. Returns NULL on failure. */
PRIVATE Filter *filter_read(Call *call, const char *json, const char *schema);

/* The filter for a located target's changes in the call's database. */
PRIVATE Filter *filter_of_target(Call *call, const Target *target);

/* Whether a member says what to take. `skip` does not, since it leaves all the rest of history. */
PRIVATE bool filter_chooses(const Filter *filter);

/* Narrows the filter by two further lists, which are like its members `tables` and `skip`. */
PRIVATE void filter_narrow(Call *call, Filter *filter, const Option *tables, const Option *skip);

/* The changes that match. A baseline never does, since nobody made it. It is an error if a prune
 * may have taken some, except, when `undoing`, from a table that no undo touches. */
PRIVATE Matches filter_matches(Call *call, const Filter *filter, bool undoing);

#endif
