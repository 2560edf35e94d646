#ifndef BEHALF_SEAL_REMAINDER_H
#define BEHALF_SEAL_REMAINDER_H

#include "seal/encode.h"

/* The hash of which entries the log has up to `horizon`, and of which cells were pruned from each.
 * A prune records it, so that nothing more can go in that prune's name. */
Hash remainder_hash(Call *call, sqlite3_int64 horizon);

/* Whether the log is as the last prune left it, if there was one. */
bool remainder_is_intact(Call *call);

#endif
