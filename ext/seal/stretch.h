/* The hash of a stretch of the log, from which any cell or entry can later be taken.
 *
 * The entries are the leaves of a binary tree. Seeds flow down it, each giving those of its two
 * halves, and hashes flow up. A stretch's "proof" is what must be stored to find the root again:
 * the seed of each part that is whole, and the hash of each part that is gone. So it starts as one
 * seed, grows with what is taken, and ends as one hash. Taking something destroys every seed above
 * it, and without those its salt cannot be found. */
#ifndef BEHALF_SEAL_STRETCH_H
#define BEHALF_SEAL_STRETCH_H

#include "seal/encode.h"

enum { STRETCH_LENGTH = 256 };

/* The columns of behalf_sealed, as the template item_columns has them. */
enum {
  ITEM_ID,
  ITEM_SEAL,
  ITEM_KIND,
  ITEM_SUBJECT,
  ITEM_A,
  ITEM_HASH = ITEM_A + 7,
  ITEM_COMMITMENT,
  ITEM_SALT
};

typedef struct StretchHasher StretchHasher;

/* Returns NULL on failure. */
PRIVATE StretchHasher *stretch_hasher_new(Call *call);

/* Adds an item to the seal for the entries from `first` to `last`. */
PRIVATE void stretch_seal(StretchHasher *hasher, sqlite3_int64 seal, sqlite3_int64 first,
                          sqlite3_int64 last);

/* Whether the log still agrees with the statement's present item. */
PRIVATE bool stretch_verify(StretchHasher *hasher, sqlite3_stmt *item);

/* The same, and if so, stores a proof that does without what behalf_erasing lists. */
PRIVATE bool stretch_redact(StretchHasher *hasher, sqlite3_stmt *item);

#endif
