/* Checking foreign keys once, after a set of writes. */
#ifndef BEHALF_UNDO_FOREIGN_KEYS_H
#define BEHALF_UNDO_FOREIGN_KEYS_H

#include "base/base.h"

/* Whether the transaction has broken one that is deferred. */
PRIVATE bool foreign_keys_are_broken(sqlite3 *db);

/* Defers them all until the call unwinds, since rows that one statement wrote together may point to
 * one another. SQLite forgets the broken ones when deferring ends, so the caller must first ask
 * foreign_keys_are_broken(). If the host's transaction has broken some already, that answer would
 * say nothing, so this defers none and returns false. */
PRIVATE bool foreign_keys_defer(Call *call);

#endif
