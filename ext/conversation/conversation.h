/* The functions of sessions, turns, messages and requests. Each reads its options and runs plain
 * SQL, for the rules are all in the triggers of sql/conversation/stored. */
#ifndef BEHALF_CONVERSATION_CONVERSATION_H
#define BEHALF_CONVERSATION_CONVERSATION_H

#include "base/base.h"

PRIVATE void session_register(Call *call);
PRIVATE void turn_register(Call *call);
PRIVATE void message_register(Call *call);
PRIVATE void request_register(Call *call);
PRIVATE void transcript_register(Call *call);

/* Point the call at the database that has the session or the turn, begin to write there, and fail
 * if it does not exist. The second returns the turn's session; "" on failure. */
PRIVATE void begin_write_in_session(Call *call, const char *session);
PRIVATE const char *begin_write_in_turn(Call *call, const char *turn);

/* The same for reading. `lookup` is a template such as find_session, and `what` its noun. Returns
 * the text that it gives; "" on failure. */
PRIVATE const char *begin_read(Call *call, Sql lookup, const char *what, const char *id);

/* Fails unless the session is in the database that the call points at already. */
PRIVATE void require_session(Call *call, const char *session);

/* An option's text, or a new id if there is none. */
PRIVATE const char *id_or_new(Call *call, const Option *id);

/* If the call was refused for a stale tip, adds to the error what the tip is. A trigger's own
 * refusal cannot, because it is a constant. */
PRIVATE void explain_stale_tip(Call *call, const char *session, const char *after);

/* A row of behalf_announce. In `turn`, `sender` and `after`, "" means left out. */
typedef struct Announcement {
  const char *id, *session, *role;
  sqlite3_value *content;
  const char *turn, *sender, *after;
  bool merge;
  const char *sender_kind, *status, *provider_id, *tool_call_id, *format, *created_at;
} Announcement;

/* Returns the id of the message that now has the content. */
PRIVATE const char *announce(Call *call, const Announcement *message);

#endif
