/* What the CREATE TRIGGER statement of an app's trigger says. The log has no record of which
 * changes a trigger made. */
#ifndef BEHALF_UNDO_TRIGGER_TEXT_H
#define BEHALF_UNDO_TRIGGER_TEXT_H

#include "base/base.h"

/* Whether a trigger that sets `column` does so on any update, whatever value it finds, as one that
 * keeps updated_at does. Its event is then UPDATE with no list of columns. It reads the column only
 * to add to it, or in a comparison like NEW.column <= OLD.column, and any WHEN has that comparison.
 */
PRIVATE bool trigger_stamps(const char *trigger, const char *table, const char *column);

/* Adds to `columns` those of `table` that an UPDATE or an upsert in its body sets. */
PRIVATE void trigger_assignments(Call *call, const char *trigger, const char *table,
                                 Names *columns);

#endif
