/* behalf_message(), behalf_tip(), behalf_rewind() and behalf_close_calls(). */
#ifndef BEHALF_CONVERSATION_MESSAGE_H
#define BEHALF_CONVERSATION_MESSAGE_H

#include "base/function.h"

extern const Function message_functions[];

#endif
