/* behalf_undo() and behalf_diff(), and the one engine that takes changes back. */
#ifndef BEHALF_UNDO_UNDO_H
#define BEHALF_UNDO_UNDO_H

#include "undo/matches.h"

PRIVATE void undo_register(Call *call);
PRIVATE void diff_register(Call *call);

typedef enum OnConflict { ON_CONFLICT_REFUSE, ON_CONFLICT_SKIP, ON_CONFLICT_FORCE } OnConflict;

/* What to take back, and how. */
typedef struct Undo {
  Target target; /* its kind, id and session are what behalf_undos will say */
  Matches changes;
  bool is_listed; /* the changes are not simply the target's, so the record lists them */
  sqlite3_int64 others_until; /* for a restore: others.c looks at the changes up to this seq */
  OnConflict on_conflict;
  bool dry_run;
  Names ignored;
  const char *remedy; /* what goes before the option that a message suggests */
} Undo;

/* The options that say how. A function has them first, and its own after them. */
enum { UNDO_DRY_RUN, UNDO_SKIP_CONFLICTS, UNDO_FORCE, UNDO_IGNORE, UNDO_OPTIONS };

/* Fills in those first options, reads all `count`, and returns an undo that has yet to say what. */
PRIVATE Undo undo_read_options(Call *call, sqlite3_value *json, Option *options, size_t count);

/* Reads the filter that is the target's id, and leaves in its place what the record is to say. */
PRIVATE Filter *undo_read_filter(Call *call, Target *target);

/* Carries it out in the call's database, where the call has begun to write. Returns the result. */
PRIVATE const char *undo_run(Call *call, const Undo *undo);

/* The result with a further member, unless that JSON array is empty. */
PRIVATE const char *undo_result_with(Call *call, const char *result, const char *member,
                                     const char *list);

/* The result with "ambiguous_calls": the ids that several tool calls share, so that a change which
 * declared only such an id was not counted as the target's. */
PRIVATE const char *undo_result_with_calls(Call *call, const char *result, const Target *target);

/* Undoes one of our turns, as behalf_undo() does with no options. */
PRIVATE void undo_turn(Call *call, const char *turn, const char *session);

#endif
