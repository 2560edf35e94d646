/* The changes that a question or an undo is about: those of a tool call, a turn or a session, with
 * their sub-agents'; those of an undo; or one change. */
#ifndef BEHALF_CAPTURE_TARGET_H
#define BEHALF_CAPTURE_TARGET_H

#include "base/base.h"

typedef struct Target {
  const char *kind, *id;
  const char *session;     /* of a turn or a call; it may be NULL, and a turn's is then found */
  const char *turn;        /* of a call; it may be NULL */
  bool sessionless;        /* the turn's writes that named no session count too */
  const char *schema;      /* the one database to look in, or NULL */
  const char *other_kinds; /* optional: the start of a list of those that the caller handles */
} Target;

/* A kind that was read from the file is NULL if memory ran out. */
static inline bool target_is(const Target *target, const char *kind) {
  return target->kind && strcmp(target->kind, kind) == 0;
}

/* Checks the target, completes it, and points the call at the first database that knows it. */
PRIVATE void target_locate(Call *call, Target *target);

/* For a located call, turn or session with no `schema`: points the call at the database that has
 * its changes. Each file has its own log, so it is an error if several have. */
PRIVATE void target_choose_log(Call *call, const Target *target);

/* A statement that gives the first and last seq of each of the target's ranges, in order. */
PRIVATE sqlite3_stmt *target_ranges(Call *call, const Target *target);

/* Starts a template of sql/capture/target.sql on it. Those find nothing for a call. */
PRIVATE sqlite3_stmt *target_query(Call *call, const Target *target, Sql name);

/* Fails if a prune has folded any of the target's changes. `reach` is the template
 * pruned_reach_of_target, or pruned_reach_of_undo. */
PRIVATE void target_require_unpruned(Call *call, const Target *target, Sql reach);

#endif
