#ifndef BEHALF_FORGET_ERASE_H
#define BEHALF_FORGET_ERASE_H

#include "base/function.h"

/* behalf_erase(kind, id [, options]) */
void erase_function(Call *call, const Args *args);

/* Erases the messages and titles of a session of the call's database, and of its sub-agents. */
void erase_session(Call *call, const char *id, const char *reason);

#endif
