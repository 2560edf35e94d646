/* The revision of the triggers, views and indexes that we generate.
 *
 * Rewording one changes no data, so it needs no new format. But behalf_check compares a file's
 * objects with the templates, and must not take an earlier wording for damage. So the file says
 * which revision it has, and this build lists what each revision changed. */
#ifndef BEHALF_SCHEMA_REVISION_H
#define BEHALF_SCHEMA_REVISION_H

#include "base/call.h"

/* Whether a revision later than the file's has reworded the object, or, if it is `missing`, has
 * added it. */
PRIVATE bool revision_changed(Call *call, const char *name, bool missing);

/* Records that the file's objects are now this build's. The call has begun to write. */
PRIVATE void revision_store(Call *call);

#endif
