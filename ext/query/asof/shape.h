/* What an as-of table remembers of the table that it shows. */
#ifndef BEHALF_QUERY_ASOF_SHAPE_H
#define BEHALF_QUERY_ASOF_SHAPE_H

#include "capture/log.h"
#include "schema/table.h"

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

#endif
