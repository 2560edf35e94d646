/* What the conversation's functions share. The rules are all in sql/conversation. */
#ifndef BEHALF_CONVERSATION_COMMON_H
#define BEHALF_CONVERSATION_COMMON_H

#include "base/options.h"

/* Point the call at the database that has the session or the turn, begin to write there, and fail
 * if it does not exist. The second returns the turn's session; "" on failure. */
void begin_write_in_session(Call *call, const char *session);
const char *begin_write_in_turn(Call *call, const char *turn);

/* The same for reading. `lookup` is a template such as find_session, and `what` its noun. Returns
 * the text that it gives; "" on failure. */
const char *begin_read(Call *call, const char *lookup, const char *what, const char *id);

/* An option's text, or a new id if there is none. */
const char *id_or_new(Call *call, const Option *id);

/* If the call was refused for a stale tip, adds to the error what the tip is. */
void explain_stale_tip(Call *call, const char *session, const char *after);

#endif
