/* SHA-256, as FIPS 180-4 defines it. */
#ifndef BEHALF_BASE_SHA256_H
#define BEHALF_BASE_SHA256_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/api.h"

enum { SHA256_SIZE = 32, SHA256_BLOCK = 64 };

typedef struct Hash {
  uint8_t bytes[SHA256_SIZE];
} Hash;

typedef struct Sha256 {
  void (*compress)(uint32_t state[8], const uint8_t *block);
  uint32_t state[8];
  uint64_t length;
  uint8_t block[SHA256_BLOCK];
} Sha256;

/* A hash of nothing so far. Asking the processor what it can do is slow, so make one and
 * copy it. */
PRIVATE Sha256 sha256_new(void);

PRIVATE void sha256_add(Sha256 *sha, const void *data, size_t size);

/* Returns the hash, and starts again from nothing. */
PRIVATE Hash sha256_finish(Sha256 *sha);

/* Writes a hash as 64 lower-case digits and a NUL. */
PRIVATE void sha256_hex(const Hash *hash, char *out);

/* Writes a word as SHA-256 does, with its highest byte first. */
static inline void sha256_put32(uint8_t *to, uint32_t word) {
  const uint8_t bytes[] = {(uint8_t)(word >> 24), (uint8_t)(word >> 16), (uint8_t)(word >> 8),
                           (uint8_t)word};
  memcpy(to, bytes, sizeof bytes);
}

#endif
