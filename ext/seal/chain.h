/* The chain of seals. Each digest is the hash of the one before, the seal's items, and its row. */
#ifndef BEHALF_SEAL_CHAIN_H
#define BEHALF_SEAL_CHAIN_H

#include "seal/encode.h"

/* A digest as text is the seal's number, a hyphen and the hash in hex. */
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
