/* The hash of one log entry. Each of its cells goes in as a commitment: the hash of a salt and the
 * value. So any cell can be erased alone, by keeping the commitment and destroying the salt. */
#ifndef BEHALF_SEAL_ENTRY_H
#define BEHALF_SEAL_ENTRY_H

#include "seal/encode.h"

/* The columns of the template sealed_entries. The cells are the key, the slots and the old key. */
enum { ENTRY_SEQ, ENTRY_CELL_0 = 6, ENTRY_CELLS = 18, ENTRY_DETACHES = ENTRY_CELL_0 + ENTRY_CELLS };

/* What is known of an entry's cells. A cell that was NULL when it was sealed is in neither set. */
typedef struct Opening {
  uint32_t salted, committed; /* a bit for each cell */
  Salt salts[ENTRY_CELLS];
  Hash commitments[ENTRY_CELLS];
} Opening;

/* The two salts that follow from a seed and a number. */
PRIVATE void salts_derive(Sha256 *sha, const Salt *seed, int number, Salt pair[2]);

/* Opens the statement's present entry, of which no cell was ever taken, from its seed. */
PRIVATE void entry_open(Call *call, Sha256 *sha, sqlite3_stmt *entry, const Salt *seed,
                        Opening *opening);

/* Completes an opening that was stored. Returns whether the entry agrees with it: each cell that
 * has only a commitment is blank and on record as taken, or else has its salt in behalf_salts. */
PRIVATE bool entry_reopen(Call *call, Sha256 *sha, sqlite3_stmt *entry, Opening *opening);

/* `scope` is the hash of the entry's attribution. */
PRIVATE Hash entry_hash(Call *call, Sha256 *sha, sqlite3_stmt *entry, const Hash *scope,
                        const Opening *opening);

/* Moves the salts to behalf_salts, where a trigger can destroy them. */
PRIVATE void entry_detach_salts(Call *call, sqlite3_int64 seq, Opening *opening);

#endif
