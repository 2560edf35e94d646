/* What the other subjects need of sealing: its function, and its part in an erasure or a prune,
 * whose plan is the rows of behalf_erasing. */
#ifndef BEHALF_SEAL_SEAL_H
#define BEHALF_SEAL_SEAL_H

#include "seal/hashes.h"

PRIVATE void seal_register(Call *call); /* behalf_seal */

/* Begins to write, with an empty plan. Until the call unwinds, SQLite zeroes the space that it
 * frees. */
PRIVATE void erasure_begin(Call *call);

/* Fails if anything in the plan is sealed and was altered, since erasing it would destroy the
 * evidence. Otherwise destroys the seeds from which the planned cells' salts follow, and
 * marks the planned items as pruned. */
PRIVATE void erasure_prepare(Call *call);

/* Moves the salts of a table's sealed entries to where its triggers can destroy them. */
PRIVATE void erasure_detach_salts(Call *call, sqlite3_int64 table_id);

/* The hash of which entries the log has up to `horizon`, and of which cells were pruned from each;
 * and of how far each table is pruned, and which conversations. A prune records it, so that nothing
 * more can go in that prune's name. */
PRIVATE Hash remainder_hash(Call *call, sqlite3_int64 horizon);

/* Whether the log is as the last prune left it, if there was one. */
PRIVATE bool remainder_is_intact(Call *call);

#endif
