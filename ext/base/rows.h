/* The scaffold of our table-valued functions: each is its columns, and a statement that
 * has them. */
#ifndef BEHALF_BASE_ROWS_H
#define BEHALF_BASE_ROWS_H

#include "base/call.h"
#include "base/template.h"

enum { ROWS_MAX_ARGS = 3 };

typedef struct RowSource {
  const char *name;
  Sql columns; /* the template that declares them */
  const char *args[ROWS_MAX_ARGS];
  int required_args;

  /* Optional. Does the work that depends only on the first argument, and returns the `state` that
   * the others receive. A join, which starts over for each outer row, repeats it only when that
   * argument changes. */
  void *(*prepare)(Call *call, const char *first_arg);

  /* With no `prepare`, each scan's `state` is so many bytes of zeros. */
  size_t state_size;

  /* Returns the statement that gives the rows, or NULL for none. An absent argument is NULL. */
  sqlite3_stmt *(*start)(Call *call, void *state, sqlite3_value **args);

  /* Optional. The same with the rows in falling order of their first column, which `start` must
   * then give in rising order. An ORDER BY on that column then sorts nothing, and a LIMIT stops
   * early. */
  sqlite3_stmt *(*start_backward)(Call *call, void *state, sqlite3_value **args);

  /* Optional. When that statement is done, binds it for more rows and returns true, if there are.
   */
  bool (*refill)(Call *call, void *state);

  /* Optional. That statement then lists integers, and the rows are those of this template, with a
   * JSON array of the next few integers as ?1. That orders many rows without sorting them all. */
  Sql for_each;

  /* The statement has one more column, for query_sound_row(). */
  bool reports_faults;
} RowSource;

PRIVATE void rows_register(Call *call, const RowSource *source);

#endif
