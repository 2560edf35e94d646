/* The write behind behalf_message() and behalf_edit(). */
#ifndef BEHALF_CONVERSATION_ANNOUNCE_H
#define BEHALF_CONVERSATION_ANNOUNCE_H

#include "base/call.h"

/* A row of behalf_announce. In `turn`, `sender` and `after`, "" means left out. */
typedef struct Announcement {
  const char *id, *session, *role;
  sqlite3_value *content;
  const char *turn, *sender, *after;
  bool merge;
  const char *sender_kind, *status, *provider_id, *tool_call_id, *format, *created_at;
} Announcement;

/* Returns the id of the message that now has the content. */
const char *announce(Call *call, const Announcement *message);

#endif
