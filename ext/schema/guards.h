/* Working on our own tables without their triggers, as a bulk load or an erasure must.
 *
 * The triggers are dropped and made again inside the call's savepoint, so no other connection sees
 * the file without them, and a call that fails or is killed leaves them in place. Triggers that the
 * app has put on those tables go on firing. */
#ifndef BEHALF_SCHEMA_GUARDS_H
#define BEHALF_SCHEMA_GUARDS_H

#include "schema/objects.h"

/* Drops our triggers on the tables of a JSON array, and returns them. The call has begun
 * to write. */
PRIVATE Object *guards_lift(Call *call, const char *tables);

/* Makes them again. Call it before the call returns, and before it unwinds past guards_lift(). */
PRIVATE void guards_restore(Call *call, const Object *lifted);

#endif
