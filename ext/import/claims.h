/* Deciding which session owns each id that a file claims (see Claim in formats/transcript.h).
 *
 * A fork or a resume copies its parent's history, often without saying which file is the original.
 * We store that history once, under the original, and the copies inherit it. For example:
 *
 *   session X: u1 m1 u3 m3    (u3 was written at 10:09)
 *   session Y: u1 m1 u2 m2    (u2 was written at 10:05)
 *
 * Importing X first stores its four messages under X. Importing Y then finds that X owns u1 and m1.
 * Since Y went on from m1 earlier, Y is the original: the owner X is marked TAKEN, store.c moves u1
 * and m1 to Y, and relink.c makes X a fork of Y at m1. In the other order, importing X marks the
 * owner Y as SHARED and stores only u3 and m3. The result is the same.
 *
 * Unrelated sessions can also use one id by coincidence. The session whose own id sorts first keeps
 * that id, and the other session's row is renamed to "<session>/<id>". */
#ifndef BEHALF_IMPORT_CLAIMS_H
#define BEHALF_IMPORT_CLAIMS_H

#include "import/formats/transcript.h"

typedef enum Ownership {
  OWN,    /* the owner is the current session: the one that is being imported */
  SHARED, /* the owner is another session, which keeps the rows */
  TAKEN   /* the owner is another session, and the rows move to the current one */
} Ownership;

/* A stored session that has some of the claimed ids. A claim with no owner is for a new row. */
typedef struct Owner {
  const char *session;
  Ownership ownership;
  bool is_ancestor, is_descendant; /* of the current session */
  bool related;     /* it is known to have history in common with the current session */
  bool movable;     /* is_movable in sql/import/claims.sql holds for the two sessions */
  bool has_spawn;   /* one of the two is a sub-agent */
  int parent_order; /* 1 if only the current session names a parent; -1 if only the owner */

  const Claim *first;       /* the first claim that is truly the owner's row; NULL if none is */
  sqlite3_int64 first_time; /* the stored time of that row */
  const Message *last;      /* the last message that is truly the owner's */
  sqlite3_int64 messages;   /* how many messages are truly the owner's */
  struct Owner *next;
} Owner;

/* Sets the owner of each claim, and returns the owners. The session's row must already exist. */
PRIVATE Owner *claims_resolve(Arena *arena, Session *session, const char *id_in_file);

static inline bool claim_is(const Claim *claim, Ownership ownership) {
  return claim->owner && claim->owner->ownership == ownership;
}

#endif
