/* Bringing a file of an earlier format to this build's.
 *
 * The format is the shape of the data. A file of any released format is read as it is, and the
 * first call that writes to it upgrades it, inside that call's savepoint. So SQL that only reads
 * must work on every format, and SQL that writes may count on the newest. */
#ifndef BEHALF_SCHEMA_UPGRADE_H
#define BEHALF_SCHEMA_UPGRADE_H

#include "base/call.h"

enum { FORMAT = 2 };

/* Runs the steps that a file of that format lacks, and then brings its triggers and views to the
 * present revision. The call holds the write lock. */
PRIVATE void upgrade_from(Call *call, sqlite3_int64 format);

#endif
