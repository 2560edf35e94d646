/* The problems that behalf_check has found, gathered as the rows of a VALUES statement. */
#ifndef BEHALF_QUERY_REPORT_H
#define BEHALF_QUERY_REPORT_H

#include "schema/objects.h"

/* For each table or rule. The rest are counted in one more problem, so the list stays small. */
enum { MAX_ROWS_NAMED = 20 };

typedef struct Check {
  Call *call;
  sqlite3_str *values;
  const char *repair; /* the usual remedy, for the database in hand */
  sqlite3_int64 bad_rows;
} Check;

void report(Check *check, const char *object, const char *problem, const char *remedy);

/* What is wrong with an object that is not intact. */
const char *report_fault(Check *check, const Object *object);

/* If the call has failed for a reason that lies in the file, reports that as one problem among
 * others, after `problem`, and returns true. */
bool report_failure(Check *check, const char *object, const char *problem, const char *remedy);

#endif
