/* behalf_request(). */
#ifndef BEHALF_CONVERSATION_REQUEST_H
#define BEHALF_CONVERSATION_REQUEST_H

#include "base/function.h"

extern const Function request_functions[];

#endif
