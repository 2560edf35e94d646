/* The shape of one of the app's tables, as SQLite describes it. All belongs to the call. */
#ifndef BEHALF_SCHEMA_TABLE_H
#define BEHALF_SCHEMA_TABLE_H

#include "base/base.h"

typedef enum Affinity { AFFINITY_NONE, AFFINITY_TEXT, AFFINITY_NUMERIC, AFFINITY_REAL } Affinity;

typedef struct Column {
  const char *name;
  Affinity affinity;
  bool collated; /* it does not compare as BINARY */
  bool declared_blob;
  bool not_null;
  bool generated;
  const char *initial; /* its default as SQL, or NULL */
  bool initial_is_blank;
  const char *fallback; /* the SQL that REPLACE stores in place of a NULL, or NULL */
  int key_position;     /* from 1; 0 if it is not in the primary key */
} Column;

/* One part of an index: a column, or else an expression. */
typedef struct Term {
  const Column *column;
  const char *expression;
  const char *collation;
} Term;

typedef struct Index {
  Term *terms;
  int term_count;
  const char *where; /* NULL unless it is partial */
  struct Index *next;
} Index;

typedef struct Table {
  const char *name; /* as it is spelt in the schema */
  Column *columns;
  int column_count;
  Index key;           /* the primary key; no terms if there is none */
  Index *uniques;      /* the other UNIQUE indexes */
  const char *rowid;   /* a name that reads the rowid; NULL for a WITHOUT ROWID table */
  bool rowid_is_apart; /* the table has both a rowid and a primary key that is something else */
} Table;

/* Points the call at the database that has the table called `name`, and returns the table's own
 * name. Main is searched first, then the attached databases; failing that, `name` may be
 * "database.table". `exists` decides whether the call's database has a table. If none does, returns
 * NULL. */
PRIVATE const char *table_locate(Call *call, const char *name,
                                 bool (*exists)(Call *, const char *name));

/* Whether the call's database has a table, a view or a virtual table of that name. */
PRIVATE bool table_exists(Call *call, const char *name);

/* Fails because no database has that table. */
PRIVATE void table_fail_missing(Call *call, const char *name);

/* Reads an ordinary table of the call's database. Anything else is an error, and gives NULL. */
PRIVATE Table *table_load(Call *call, const char *name);

/* The same for a table that is only to be read, which may be a shadow table. */
PRIVATE Table *table_load_any(Call *call, const char *name);

/* The index of the column of that name, which may be NULL, in any letter case; -1 if there
 * is none. */
PRIVATE int table_column_index(const Table *table, const char *name);

/* The same, but it looks at the column `guess` first, and goes on from there. So a caller that goes
 * through the columns nearly in order does not search the whole table for each. */
PRIVATE int table_column_near(const Table *table, const char *name, int guess);

/* That column itself, or NULL. */
PRIVATE const Column *table_column(const Table *table, const char *name);

/* Whether its primary key has just those columns, in any order. */
PRIVATE bool table_has_key(const Table *table, Names columns);

/* Whether a UNIQUE index other than the primary key depends on the column. */
PRIVATE bool table_has_unique_on(const Table *table, const Column *column);

/* Fills the table's `uniques`, and its `key` if that has an index. The columns are loaded. */
PRIVATE void index_load_all(Call *call, Table *table);

#endif
