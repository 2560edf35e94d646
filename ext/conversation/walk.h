/* The walk from a session's tip back through its live conversation. */
#ifndef BEHALF_CONVERSATION_WALK_H
#define BEHALF_CONVERSATION_WALK_H

#include "base/base.h"

/* A message of the conversation, as the announcement that the session sees. */
typedef struct Shown {
  const struct Shown *next;
  sqlite3_int64 seq;
  Text role;
  Text text; /* `start` is NULL unless the message is only text */
} Shown;

/* The last `count` messages, oldest first, and as many earlier ones as an API needs with them. They
 * belong to the call. Fails where a damaged file breaks the walk.
 *
 * Without `texts`, each `text` is empty. */
PRIVATE const Shown *walk_conversation(Call *call, const char *session, sqlite3_int64 count,
                                       bool texts);

#endif
