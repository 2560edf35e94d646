/* The grants of the call's database, as they are stored. All belongs to the call. */
#ifndef BEHALF_GUARD_GRANT_H
#define BEHALF_GUARD_GRANT_H

#include "base/base.h"

enum { ANY_OTHER_TABLE = 0 }; /* as a `table_id` */

typedef struct Grant {
  sqlite3_int64 id, table_id;
  const char *actor;
  const char *table; /* NULL for ANY_OTHER_TABLE */
  Names ops;         /* of insert, update and delete; with none, nothing is allowed */
  Names columns;     /* if there are any, an update may change only these */
  const char *condition, *max_rows;
  bool approval;
  struct Grant *next;
} Grant;

/* An actor's grants follow one another, and end with the one for ANY_OTHER_TABLE. */
PRIVATE Grant *grants_load(Call *call);

/* Those of one actor; NULL if it has never had one. */
PRIVATE const Grant *grants_of(Call *call, const char *actor);

/* The first grant of the next actor, or NULL. */
PRIVATE const Grant *grants_next_actor(const Grant *first);

/* Among the grants of one actor, from its `first`, the one that decides about that table. */
PRIVATE const Grant *grant_covering(const Grant *first, sqlite3_int64 table_id);

PRIVATE bool grant_lets_update(const Grant *grant, const char *column);

/* The tables that a grant is about, for a message. */
PRIVATE const char *grant_tables(Call *call, const Grant *first, const Grant *grant);

/* These two say what is allowed, as the end of a message that says what was refused: "it may ...".
 * `first` is NULL for an actor that has no grant. */
PRIVATE const char *grants_writable_tables(Call *call, const Grant *first);
PRIVATE const char *grant_allowance(Call *call, const Grant *first, const Grant *grant);

#endif
