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

/* The revision of the triggers, views and indexes that we generate.
 *
 * Rewording one changes no data, so it needs no new format. But behalf_check compares a file's
 * objects with the templates, and must not take an earlier wording for damage. So the file says
 * which revision it has, and this build lists what each revision changed. */

/* Whether a revision later than the file's has reworded the object, or, if it is `missing`, has
 * added it. */
PRIVATE bool revision_changed(Call *call, const char *name, bool missing);

/* Records that the file's objects are now this build's. The call has begun to write. */
PRIVATE void revision_store(Call *call);

#endif
