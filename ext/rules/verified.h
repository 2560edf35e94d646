/* Knowing cheaply that a table's triggers are as they should be.
 *
 * An app repeats its set-up at each start, and rendering every trigger to compare it would take
 * most of a millisecond for each table. So once they have been made or compared, behalf_meta gets a
 * fingerprint of all that they follow from: our templates, the table with its indexes and all its
 * triggers in their order, its entry in the registry, and its rules. If any of that changes, so
 * does the fingerprint. It is no defence against a forger; behalf_check and behalf_repair never
 * read it. */
#ifndef BEHALF_RULES_VERIFIED_H
#define BEHALF_RULES_VERIFIED_H

#include "capture/registry.h"

/* Sets `verified` in a tracking that has just been loaded, if the stored fingerprint fits it. */
PRIVATE void verified_read(Call *call, Tracking *tracking);

/* Stores the fingerprint of a table whose triggers are right, unless it is there already. */
PRIVATE void verified_write(Call *call, Table *table);

#endif
