/* What the conversation's functions share. The rules are all in sql/conversation. */
#ifndef BEHALF_CONVERSATION_COMMON_H
#define BEHALF_CONVERSATION_COMMON_H

#include "base/options.h"
#include "base/template.h"

/* Point the call at the database that has the session or the turn, begin to write there, and fail
 * if it does not exist. The second returns the turn's session; "" on failure. */
void begin_write_in_session(Call *call, const char *session);
const char *begin_write_in_turn(Call *call, const char *turn);

/* The same for reading. `lookup` is a template such as find_session, and `what` its noun. Returns
 * the text that it gives; "" on failure. */
const char *begin_read(Call *call, Sql lookup, const char *what, const char *id);

/* Fails unless the session is in the database that the call points at already. */
void require_session(Call *call, const char *session);

/* An option's text, or a new id if there is none. */
const char *id_or_new(Call *call, const Option *id);

/* A trigger's JSON reader fails in SQLite's own words, which do not say what was malformed. If that
 * is the call's error, drops it and returns true; the caller then gives a better one. */
bool take_malformed_json(Call *call);

/* If the call was refused for a stale tip, adds to the error what the tip is. */
void explain_stale_tip(Call *call, const char *session, const char *after);

#endif
