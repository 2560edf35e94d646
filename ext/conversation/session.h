/* behalf_session() and behalf_delete_session(). The rules are in sql/schema/sessions.sql. */
#ifndef BEHALF_CONVERSATION_SESSION_H
#define BEHALF_CONVERSATION_SESSION_H

#include "base/function.h"

extern const Function session_functions[];

#endif
