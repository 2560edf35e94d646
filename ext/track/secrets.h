#ifndef BEHALF_TRACK_SECRETS_H
#define BEHALF_TRACK_SECRETS_H

#include "base/call.h"

/* Whether the name of a column or a table suggests that it holds secrets. It is only a hint. */
bool looks_secret(Call *call, const char *name);

#endif
