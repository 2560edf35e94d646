/* How values, log entries, stretches of the log, other items and whole seals are hashed.
 * docs/encoding.md specifies each. */
#ifndef BEHALF_SEAL_HASHES_H
#define BEHALF_SEAL_HASHES_H

#include "base/base.h"

enum { SALT_SIZE = 16 };

typedef struct Salt {
  uint8_t bytes[SALT_SIZE];
} Salt;

PRIVATE void encode_value(Call *call, Sha256 *sha, sqlite3_value *value);

/* The statement's columns from `first` up to, but without, `end`. */
PRIVATE void encode_columns(Call *call, Sha256 *sha, sqlite3_stmt *stmt, int first, int end);

/* The columns from `first` on, under the tag of format 2, which added them. */
PRIVATE void encode_additions(Call *call, Sha256 *sha, sqlite3_stmt *stmt, int first);

PRIVATE Salt salt_new(void);

PRIVATE bool hash_same(const Hash *a, const Hash *b);

/* Copies a column into `to` and returns true, if it is a BLOB of that size. */
PRIVATE bool column_read_blob(Call *call, sqlite3_stmt *stmt, int column, void *to, size_t size);

/* Whether a column is that hash. */
PRIVATE bool column_is_hash(Call *call, sqlite3_stmt *stmt, int column, const Hash *hash);

/* Each cell of a log entry goes into the entry's hash as a commitment: the hash of a salt and the
 * value. So any cell can be erased alone, by keeping the commitment and destroying the salt. */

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

/* The hash of a stretch of the log, from which any cell or entry can later be taken.
 *
 * The entries are the leaves of a binary tree. Seeds flow down it, each giving those of its two
 * halves, and hashes flow up. A stretch's "proof" is what must be stored to find the root again:
 * the seed of each part that is whole, and the hash of each part that is gone. So it starts as one
 * seed, grows with what is taken, and ends as one hash. Taking something destroys every seed above
 * it, and without those its salt cannot be found. */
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

/* Stores the hash of the statement's present item, if it stands for one row of ours: a message, a
 * turn, an event and so on. */
PRIVATE void item_seal(Call *call, Sha256 *sha, sqlite3_stmt *item);

/* What has become of that row, such as "was altered"; NULL if nothing is wrong. */
PRIVATE const char *item_fault(Call *call, Sha256 *sha, sqlite3_stmt *item);

/* The item as a person would name it, and the table that has it. */
PRIVATE const char *item_name(Call *call, sqlite3_stmt *item);
PRIVATE const char *item_table(Call *call, sqlite3_stmt *item);

/* A seal's digest is the hash of the digest before, the seal's items, and its row. As text it is
 * the seal's number, a hyphen and the hash in hex. */
enum { DIGEST_SIZE = 20 + 1 + 2 * SHA256_SIZE + 1 };

typedef struct Digest {
  char text[DIGEST_SIZE];
} Digest;

/* The columns of the templates next_seal and all_seals. */
enum { SEAL_ID, SEAL_TIME, SEAL_LAST_SEQ, SEAL_LAST_FEED_SEQ, SEAL_LAST_EVENT, SEAL_DIGEST };

/* `previous` is "" for the first seal. */
PRIVATE void chain_start(Sha256 *sha, const char *previous);
PRIVATE void chain_add_item(Call *call, Sha256 *sha, sqlite3_stmt *item);
PRIVATE Digest chain_finish(Call *call, Sha256 *sha, sqlite3_stmt *seal);

/* The number of the seal that a digest names. Anything but a digest is an error. */
PRIVATE sqlite3_int64 digest_number(Call *call, const char *text);

#endif
