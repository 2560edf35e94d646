/* Making it safe to hand an agent SQL. Three things build on one another:
 *
 *   grants     say what an actor may write, and stored triggers hold every client to them
 *   behalf_run runs untrusted SQL, and refuses whatever could get round a grant or show a secret
 *   proposals  keep the effect of such SQL as cells, until a person approves or rejects it
 */
#ifndef BEHALF_GUARD_GUARD_H
#define BEHALF_GUARD_GUARD_H

#include "capture/registry.h"
#include "capture/witness.h"

PRIVATE void grants_register(Call *call); /* behalf_grant and behalf_revoke */
PRIVATE void run_register(Call *call);    /* behalf_run */
PRIVATE void decide_register(Call *call); /* behalf_approve and behalf_reject */

/* The fields of the piece `grants`, whose triggers are made from the file's grants. */
PRIVATE const Fields *grants_describe(Call *call);

/* These three are for the Catalog of schema/objects.h. The database has the piece `grants`. */
PRIVATE const char *grants_table_triggers(Call *call, const Tracking *tracking,
                                          Fields *description);
PRIVATE void grants_refresh(Call *call);
PRIVATE void grants_follow_rename(Call *call, const char *table, const Rename *rename);

#endif
