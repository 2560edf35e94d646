/* Reading a conversation: behalf_transcript, behalf_carried and behalf_context(). */
#ifndef BEHALF_CONVERSATION_TRANSCRIPT_H
#define BEHALF_CONVERSATION_TRANSCRIPT_H

#include "base/function.h"
#include "base/rows.h"

extern const RowSource transcript_source, carried_source;
extern const Function context_functions[];

#endif
