/* The parts of behalf_asof: its arguments, the table that it shows, the point in the log, and the
 * scan that rebuilds the rows as of that point. */
#ifndef BEHALF_QUERY_ASOF_ASOF_H
#define BEHALF_QUERY_ASOF_ASOF_H

#include "capture/log.h"
#include "schema/table.h"

/* The arguments of CREATE VIRTUAL TABLE, without their quotes; NULL where absent. At most one of
 * `seq`, `time` and `turn` is set. */
typedef struct Arguments {
  const char *table, *seq, *time, *turn, *session;
} Arguments;

/* Reads what stands between the parentheses. The texts belong to the call. */
PRIVATE Arguments arguments_read(Call *call, int count, const char *const *texts);

static inline bool arguments_have_point(const Arguments *arguments) {
  return arguments->seq || arguments->time || arguments->turn;
}

/* What an as-of table remembers of the table that it shows. */
typedef struct KeyTerm {
  int column;
  Affinity affinity;
} KeyTerm;

typedef struct Shape {
  const char *schema, *name; /* the name is the registry's */
  sqlite3_int64 table_id;
  Table table; /* has only its columns' names */
  KeyTerm key[MAX_KEY_COLUMNS];
  int key_width;            /* 0 if rows cannot be found by their key's columns */
  bool keyed_by_rowid;      /* it has no primary key, or that is the rowid */
  const char *spelling_sql; /* the template asof_spellings, for a composite key */
  const char *declaration;  /* for sqlite3_declare_vtab() */
} Shape;

/* The hidden columns of a table that was made without a point, counted from the table's own. */
enum { POINT_COLUMN, ROWID_COLUMN };

/* Reads the table called `name`. The result belongs to `keeper`, which is left holding no statement
 * and no lock, and points at the table's database. */
PRIVATE Shape shape_read(Call *keeper, const char *name, bool has_point);

/* When a table was tracked. */
typedef struct Timeline Timeline;

/* Returns NULL on failure. */
PRIVATE Timeline *timeline_load(Call *call, const Shape *shape);

/* From a seq, a time or a turn to the last entry of the log that the table takes in. Both fail for
 * a point at which the table was not tracked. A point never splits a change. */

PRIVATE sqlite3_int64 point_of_arguments(Call *call, const Timeline *timeline,
                                         const Arguments *arguments);

/* A number is a seq, and any other text is a time. */
PRIVATE sqlite3_int64 point_of_value(Call *call, const Timeline *timeline, sqlite3_value *value);

/* How the rows are chosen. Each way may give more rows than were asked for, but never fewer. */
enum {
  BY_KEY = 1,
  BY_ROWID = 2,
  IGNORING_CASE = 4, /* with BY_KEY: a term is compared as NOCASE */
  MATCHING_NULL = 8, /* with BY_KEY: a term is compared with IS */
};

/* Rebuilds the rows of a table as of a point, one at a time. */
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
