/* The problems that behalf_check has found, gathered as the rows of a VALUES statement. */
#ifndef BEHALF_QUERY_CHECK_H
#define BEHALF_QUERY_CHECK_H

#include "schema/objects.h"

/* For each table or rule. The rest are counted in one more problem, so the list stays small. */
enum { MAX_ROWS_NAMED = 20 };

typedef struct Check {
  Call *call;
  sqlite3_str *values;
  const char *address; /* the argument that points a function at the database in hand */
  const char *repair;  /* the usual remedy there */
  sqlite3_int64 bad_rows;
} Check;

PRIVATE void report(Check *check, const char *object, const char *problem, const char *remedy);

/* What is wrong with an object that is not intact. */
PRIVATE const char *report_fault(Check *check, const Object *object);

/* If the call has failed for a reason that lies in the file, reports that as one problem among
 * others, after `problem`, and returns true. */
PRIVATE bool report_failure(Check *check, const char *object, const char *problem,
                            const char *remedy);

/* Returns whether the table is suspended, and reports it if so. */
PRIVATE bool report_suspension(Check *check, const char *table);

/* behalf_check's look at the rules on the app's tables. */
PRIVATE void check_rules(Check *check, const char *table);

/* A digest that the user has kept, and what has been found of it in any database. */
typedef struct KeptDigest {
  const char *digest;
  sqlite3_int64 seal;
  bool matched;  /* a seal's row has it, so any fault is reported with that seal or one before */
  bool numbered; /* there is a seal of that number */
  struct KeptDigest *next;
} KeptDigest;

/* The digests in behalf_check's argument, which may be absent. */
PRIVATE KeptDigest *kept_digests_read(Call *call, sqlite3_value *digests);

/* Checks all that is sealed in the call's database. */
PRIVATE void check_seals(Check *check, KeptDigest *all_kept);

/* After the last database, reports the digests that none has borne out. */
PRIVATE void check_kept_digests(Check *check, const KeptDigest *all_kept);

#endif
