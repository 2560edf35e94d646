/* What the columns at one end of a foreign key have held, and when. */
#ifndef BEHALF_FORGET_SPANS_H
#define BEHALF_FORGET_SPANS_H

#include "forget/family.h"

/* From the seq `first` to `last`, a row had `values` in those columns, none of them NULL. */
typedef struct Span {
  const char *values; /* the same text for any two that the foreign key takes as equal */
  sqlite3_int64 first, last;
  sqlite3_value *key;
  sqlite3_int64 stay; /* the first seq of the row's stay */
} Span;

typedef struct Spans {
  Span *all;
  int count;
} Spans;

/* One end of a foreign key. Both ends compare as the parent's columns do. */
typedef struct End {
  const Subject *subject;
  Names columns;
  const Table *parent;
  Names parent_columns;
  sqlite3_stmt *logged, *live; /* private; each is prepared once, for all of the stays */
} End;

/* Adds the spans of one of the parent's stays. */
PRIVATE void spans_of_parent(Call *call, End *end, const Stay *stay, Spans *spans);

/* Those of all the child's rows, sorted. If `wanted` is given, only those with any of its values.
 * The log has no index on values, so this reads all of the table's history. */
PRIVATE Spans spans_of_children(Call *call, End *end, const Spans *wanted);

/* Sorts by values, and then by time. */
PRIVATE void spans_sort(Spans spans);

/* The index of the first of the sorted spans that has those values; `spans.count` if none has. */
PRIVATE int spans_find(Spans spans, const char *values);

/* Text that is the same for two keys only if history takes them as one. */
PRIVATE const char *key_as_text(Call *call, sqlite3_value *key);

#endif
