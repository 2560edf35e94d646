/* How SQL values go into a hash. docs/seals.md specifies it. */
#ifndef BEHALF_SEAL_ENCODE_H
#define BEHALF_SEAL_ENCODE_H

#include "base/call.h"
#include "seal/sha256.h"

enum { SALT_SIZE = 16 };

typedef struct Salt {
  uint8_t bytes[SALT_SIZE];
} Salt;

PRIVATE void encode_value(Call *call, Sha256 *sha, sqlite3_value *value);

/* The statement's columns from `first` up to, but without, `end`. */
PRIVATE void encode_columns(Call *call, Sha256 *sha, sqlite3_stmt *stmt, int first, int end);

PRIVATE Salt salt_new(void);

PRIVATE bool hash_same(const Hash *a, const Hash *b);

/* Copies a column into `to` and returns true, if it is a BLOB of that size. */
PRIVATE bool column_read_blob(Call *call, sqlite3_stmt *stmt, int column, void *to, size_t size);

/* Whether a column is that hash. */
PRIVATE bool column_is_hash(Call *call, sqlite3_stmt *stmt, int column, const Hash *hash);

#endif
