/* Makes the writes of a call whole or absent, and leaves the transaction state as it was. */
#ifndef BEHALF_BASE_SAVEPOINT_H
#define BEHALF_BASE_SAVEPOINT_H

#include "base/call.h"

/* Opens the call's savepoint, unless it has one. */
PRIVATE void savepoint_open(Call *call);

/* Whether that savepoint is the whole transaction, because the host had none. */
PRIVATE bool savepoint_is_outermost(const Call *call);

/* These two go around whatever expires prepared statements, such as CREATE INDEX or ALTER TABLE, so
 * that the call can still be undone. Between them, no table or index can be dropped. */
PRIVATE void savepoint_brace(Call *call);
PRIVATE void savepoint_rearm(Call *call);

/* Keeps the call's writes if it succeeded, and otherwise undoes them. The call has unwound. */
PRIVATE void savepoint_close(Call *call);

#endif
