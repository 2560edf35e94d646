/* What the CREATE TRIGGER statement of an app's trigger says. The log has no record of which
 * changes a trigger made. */
#ifndef BEHALF_UNDO_TRIGGER_TEXT_H
#define BEHALF_UNDO_TRIGGER_TEXT_H

#include "base/base.h"

/* Whether its event is UPDATE, with no list of columns. */
PRIVATE bool trigger_fires_on_any_update(const char *trigger);

/* Adds to `columns` those of `table` that an UPDATE or an upsert in its body sets. */
PRIVATE void trigger_assignments(Call *call, const char *trigger, const char *table,
                                 Names *columns);

#endif
