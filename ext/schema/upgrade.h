/* Bringing a file of an earlier format to this build's.
 *
 * The format is the shape of the data. A file of any released format is read as it is, and the
 * first call that writes to it upgrades it. So SQL that only reads must work on every format, and
 * SQL that writes may count on the newest. All SQL must work on every revision of a format. */
#ifndef BEHALF_SCHEMA_UPGRADE_H
#define BEHALF_SCHEMA_UPGRADE_H

#include "base/base.h"

enum { FORMAT = 2 };

/* Runs the steps that a file of that format lacks, and then brings its triggers and views to the
 * present revision. The call holds the write lock. With `restored`, it also restores the views and
 * triggers that are lost or altered, and says there how many. */
PRIVATE void upgrade_from(Call *call, sqlite3_int64 format, int *restored);

/* The text of all the steps. */
PRIVATE const char *upgrade_steps_text(Call *call);

/* The revision of the triggers, views and indexes that we generate.
 *
 * Rewording one changes no data, so it needs no new format. But behalf_check compares a file's
 * objects with the templates, and must not take an earlier wording for damage. So the file says
 * which revision it has, and this build lists what each earlier one stored. */

/* When a release will store other SQL than the last did, raise it and list the last one's objects
 * in wordings.h. A new object needs a new format too, because only an upgrade is sure to create the
 * object before a call uses it. A step drops an object that is no longer wanted. */
enum { REVISION = 2 };

/* Whether `stored`, the object's text in the file, is the wording that the file's revision had. */
PRIVATE bool revision_rewords(Call *call, const char *name, const char *stored);

/* Whether any earlier revision stored the object with another text than `sql`. */
PRIVATE bool revision_was_worded_otherwise(const char *name, const char *sql);

/* Whether the object is one that the file's format did not have. */
PRIVATE bool revision_adds(Call *call, const char *name);

/* Whether the file's revision may have that object, where this build has no use for it. */
PRIVATE bool revision_retires(Call *call, const char *name);

/* Records that the file's objects are now this build's. The call has begun to write. */
PRIVATE void revision_store(Call *call);

#endif
