/* What behalf_define_messages stores about a table of the app's own messages. */
#ifndef BEHALF_RULES_MESSAGES_H
#define BEHALF_RULES_MESSAGES_H

#include "base/base.h"

typedef enum MessageColumn {
  MESSAGE_TURN,
  MESSAGE_SESSION,
  MESSAGE_ROLE,
  MESSAGE_CONTENT, /* the only one that every such table has */
  MESSAGE_COLUMNS
} MessageColumn;

/* The column's role in behalf_rule_columns. */
PRIVATE const char *message_column_role(MessageColumn column);

/* The values of MESSAGE_ROLE that make a message a prompt, from the rule's options. */
PRIVATE Names message_user_roles(Call *call, const char *json);

#endif
