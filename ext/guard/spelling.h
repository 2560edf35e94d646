/* What a statement's tokens tell, and the authorizer does not. See screen.c for how little of that
 * is trusted. */
#ifndef BEHALF_GUARD_SPELLING_H
#define BEHALF_GUARD_SPELLING_H

#include "base/base.h"
#include "base/map.h"

/* Names, ignoring case as SQLite does. Start one as {0}. It keeps only hashes, and a writer can
 * make two names share one. So finding a name in a set must never be the reason to allow something.
 */
typedef struct NameSet {
  Map hashes;
} NameSet;

PRIVATE bool name_set_has(const NameSet *set, const char *name);

typedef struct Spelling {
  NameSet names;  /* all that any token could name */
  NameSet joined; /* the names in a USING */
  bool has_join;  /* by USING or NATURAL */
  bool is_natural, rolls_back, replaces;
} Spelling;

PRIVATE Spelling spelling_read(Arena *arena, const char *sql);

/* SQLite takes a string for a name wherever only a name can stand. */
PRIVATE bool token_can_be_name(Token token);

#endif
