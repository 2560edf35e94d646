/* Deciding whose each id of a session is, where the database has it already.
 *
 * Forks and resumes copy history, often with no word of which file is the original. The history is
 * stored once, under the session with the best claim, and the others inherit it. When a better
 * claim comes later, it takes the rows over; so the result does not depend on the order of the
 * files. An id that only happens to be the same stays with the session that sorts first, and the
 * others put their own id before it. */
#ifndef BEHALF_IMPORT_CLAIMS_H
#define BEHALF_IMPORT_CLAIMS_H

#include "import/formats/transcript.h"

typedef enum Ownership {
  OWN,    /* the session in hand has it */
  SHARED, /* another has it, and keeps it */
  TAKEN   /* another has it, and must give it up */
} Ownership;

/* A stored session that has some of the ids. A claim with no owner is new. */
typedef struct Owner {
  const char *session;
  Ownership ownership;
  bool is_ancestor, is_descendant, related, movable;
  int parent_order; /* above zero if only the session in hand names a parent; below, if only this
                     * does
                     */

  const Claim *first;       /* of the claims that it truly has in common; NULL if there are none */
  sqlite3_int64 first_time; /* as it has that one */
  const Message *last;      /* of such messages */
  sqlite3_int64 messages;   /* how many */
  struct Owner *next;
} Owner;

/* Sets the owner of every claim of a session, whose row exists. Returns the owners. */
PRIVATE Owner *claims_resolve(Arena *arena, Session *session);

static inline bool claim_is(const Claim *claim, Ownership ownership) {
  return claim->owner && claim->owner->ownership == ownership;
}

#endif
