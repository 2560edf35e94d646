/* History has no value of a masked or an excluded column, so a proposal cannot give it one. */
#ifndef BEHALF_GUARD_UNRECORDED_H
#define BEHALF_GUARD_UNRECORDED_H

#include "guard/effect.h"

/* `"pin" of "users"`, for the refusal below. */
PRIVATE const char *unrecorded_name(Call *call, const char *table, const char *column);

PRIVATE void unrecorded_refuse(Call *call, const char *name);

/* Fails if the effect needs such a value. Call it before the writes are rolled back. */
PRIVATE void unrecorded_check(Call *call, const Effect *effect);

#endif
