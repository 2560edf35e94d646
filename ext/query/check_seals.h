#ifndef BEHALF_QUERY_CHECK_SEALS_H
#define BEHALF_QUERY_CHECK_SEALS_H

#include "query/report.h"

/* A digest that the user has kept, and what has been found of it in any database. */
typedef struct Claim {
  const char *digest;
  sqlite3_int64 seal;
  bool matched;  /* a seal's row has it, so any fault is reported with that seal or one before */
  bool numbered; /* there is a seal of that number */
  struct Claim *next;
} Claim;

/* The digests in behalf_check's argument, which may be absent. */
Claim *claims_read(Call *call, sqlite3_value *digests);

/* Checks all that is sealed in the call's database. */
void check_seals(Check *check, Claim *claims);

/* After the last database, reports the digests that none has borne out. */
void check_claims(Check *check, const Claim *claims);

#endif
