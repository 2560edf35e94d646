/* A connection's open scopes. They live in memory alone. */
#ifndef BEHALF_SCOPE_STACK_H
#define BEHALF_SCOPE_STACK_H

#include "base/base.h"

typedef enum ScopeField {
  SCOPE_ACTOR,
  SCOPE_CAUSE,
  SCOPE_SESSION,
  SCOPE_TURN,
  SCOPE_ORIGIN,
  SCOPE_TOOL_CALL,
  SCOPE_INTENT,
  SCOPE_FIELDS
} ScopeField;

PRIVATE const char *scope_field_name(ScopeField field);

typedef struct Scopes {
  struct Scope *innermost;
  sqlite3_int64 last_token;
  sqlite3_uint64 opened, salt; /* for scopes_return_opening() */
  bool watching;               /* the open transaction will report its end; see watch.c */
  sqlite3 *locked;             /* NULL until it is needed; see brief.h */
} Scopes;

/* Gives the connection its empty stack. */
PRIVATE void scopes_create(Call *call);

/* Opens a scope, and returns its token. A field that is NULL or empty is unknown. */
PRIVATE sqlite3_int64 scopes_push(Call *call, const char *const fields[SCOPE_FIELDS],
                                  bool in_transaction);

/* Opens the outermost scope, which nothing ends. */
PRIVATE void scopes_push_lasting(Call *call, const char *const fields[SCOPE_FIELDS]);

/* Opens a scope that has no token, and lasts until the call unwinds. */
PRIVATE void scopes_begin(Call *call, const char *const fields[SCOPE_FIELDS]);

/* Writes that a person will see, and those that a person has approved. */
typedef enum Purpose { PURPOSE_TRIAL = -1, PURPOSE_APPROVAL = -2 } Purpose;

/* Tells the triggers what the scope that the call has just begun is for. */
PRIVATE void scopes_set_purpose(Call *call, Purpose purpose);

/* Puts the call in "upkeep" until it unwinds: the actorless scope of the extension's own
 * bookkeeping, which alone may write the registries. */
PRIVATE void scopes_begin_upkeep(Call *call);

/* Fills `fields` with those of the present scope, if there is one, and that intent. */
PRIVATE void scopes_copy(Call *call, const char *intent, const char *fields[SCOPE_FIELDS]);

/* Opens the present scope again with that intent, until the call unwinds. */
PRIVATE void scopes_begin_intent(Call *call, const char *intent);

/* Ends that scope and those inside it, if it is open; 0 means the innermost. Returns how many. */
PRIVATE int scopes_end(Scopes *scopes, sqlite3_int64 token);

/* Ends the scopes that were opened inside the transaction. */
PRIVATE void scopes_end_transaction(Scopes *scopes);

/* Returns the present scope from a function, as the line that triggers read (see
 * sql/scope/stored/scope.sql). Every tracked write asks, so it is lent and not copied. */
PRIVATE void scopes_return_line(const Scopes *scopes, sqlite3_context *context, bool with_call);

/* A field of the present scope: its start, and its length, which is 0 if it is unknown. */
PRIVATE const char *scopes_field(const Scopes *scopes, ScopeField field, int *length);

/* A copy of that field that belongs to the call; NULL if it is unknown. */
PRIVATE const char *scopes_text(Call *call, ScopeField field);

/* Returns scope_opening, of sql/scope/stored/scope.sql, from a function. */
PRIVATE void scopes_return_opening(Scopes *scopes, sqlite3_context *context);

#endif
