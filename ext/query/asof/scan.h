/* Rebuilds the rows of a table as of a point, one at a time. */
#ifndef BEHALF_QUERY_ASOF_SCAN_H
#define BEHALF_QUERY_ASOF_SCAN_H

#include "query/asof/shape.h"

/* How the rows are chosen. Each way may give more rows than were asked for, but never fewer. */
enum {
  BY_KEY = 1,
  BY_ROWID = 2,
  IGNORING_CASE = 4, /* with BY_KEY: a term is compared as NOCASE */
  MATCHING_NULL = 8, /* with BY_KEY: a term is compared with IS */
};

typedef struct Scan Scan;

/* Returns NULL on failure. */
PRIVATE Scan *scan_new(Call *call, const Shape *shape);

/* Stands before the first row. `values` has the key's terms or the rowid, if `plan` asks for them.
 * What it takes from the call must last until the next start. */
PRIVATE void scan_start(Call *call, Scan *scan, sqlite3_int64 point, int plan,
                        sqlite3_value **values);

/* Moves to the next row, and returns whether there is one. */
PRIVATE bool scan_next(Call *call, Scan *scan);

/* NULL if history does not have the value. */
PRIVATE sqlite3_value *scan_value(const Scan *scan, int column);

/* The row's own rowid if that is its key, and otherwise the seq of its newest entry. */
PRIVATE sqlite3_int64 scan_rowid(const Scan *scan);

#endif
