/* The order in which a table's triggers fire. SQLite fires the newest first.
 *
 * Ordinarily ours are the newest, so that history has a write before whatever the app's triggers
 * make of it. But a rule that writes the row again fires the app's triggers for that second write,
 * and they must have seen the first by then: an FTS5 index is corrupted if it is told to delete
 * what it was never given. So on a table with such a rule the app's triggers go first, then the
 * rules', and then those that record the outcome. */
#ifndef BEHALF_RULES_ORDER_H
#define BEHALF_RULES_ORDER_H

#include "capture/registry.h"

/* Whether a rule writes the table's rows again. */
PRIVATE bool order_matters(const Tracking *tracking);

PRIVATE bool order_is_right(Call *call, const Tracking *tracking);

/* Drops and creates again, from their own SQL, the triggers that must be newer. */
PRIVATE void order_restore(Call *call, const Tracking *tracking);

#endif
