#ifndef BEHALF_BASE_UUID_H
#define BEHALF_BASE_UUID_H

#include "base/call.h"

/* A new version 7 UUID (RFC 9562), which sorts by time; "" on failure. */
PRIVATE const char *uuid_mint(Call *call);

#endif
