/* behalf_turn(), behalf_retry(), behalf_edit(), behalf_phase() and behalf_settle(). */
#ifndef BEHALF_CONVERSATION_TURN_H
#define BEHALF_CONVERSATION_TURN_H

#include "base/function.h"

extern const Function turn_functions[];

#endif
