/* Dropping tables and indexes from inside a function. */
#ifndef BEHALF_TRACK_DROP_H
#define BEHALF_TRACK_DROP_H

#include "base/call.h"

/* Where foreign keys are on, DROP TABLE first deletes the rows, and their children too. This turns
 * foreign keys off until the call unwinds, which the PRAGMA cannot do in a transaction. */
void drop_suspend_foreign_keys(Call *call);

/* SQLite drops no table or index while another statement of the connection is reading. A SELECT
 * with no table in it does not count. If the call failed that way, this says what to do. */
void drop_explain_lock(Call *call);

#endif
