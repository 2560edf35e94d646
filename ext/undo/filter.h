/* The filter: one JSON object that chooses changes, for a diff or an undo. docs/diff.md lists its
 * members.
 *
 * Nearly every member stands for some ranges of the log: the runs of a session, the entries between
 * two times, the changes of one row. A filter is read into the intersection of those, so only the
 * entries inside it are ever looked at. */
#ifndef BEHALF_UNDO_FILTER_H
#define BEHALF_UNDO_FILTER_H

#include "capture/target.h"
#include "undo/ranges.h"

typedef struct FilterTable {
  sqlite3_int64 id;
  bool chosen;
} FilterTable;

typedef struct Filter {
  Ranges ranges;
  Target target;       /* its call, turn or session; the `id` is NULL if it has none */
  FilterTable *tables; /* all that have history */
  int table_count;
  Names columns;
  sqlite3_value *key; /* as history has it, in the table `key_table` */
  sqlite3_int64 key_table;
  bool chooses; /* a member says what to take. `skip` does not: it leaves all the rest of history */
} Filter;

/* Reads a filter, and points the call at the database that it is about. That is `schema`, unless
 * that is NULL. Returns NULL on failure. */
PRIVATE Filter *filter_read(Call *call, const char *json, const char *schema);

/* The filter for a located target's changes in the call's database. */
PRIVATE Filter *filter_of_target(Call *call, const Target *target);

/* Narrows the filter by two further lists, which are like its members `tables` and `skip`. */
PRIVATE void filter_narrow(Call *call, Filter *filter, const Option *tables, const Option *skip);

#endif
