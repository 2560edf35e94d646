#include "base/sha256.h"

#include <string.h>

/* The sanitized build leaves the processor's instructions out, so that the tests run both ways. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__SANITIZE_ADDRESS__)
#define USES_SHA __attribute__((target("sha,sse4.1")))
#include <cpuid.h>
#include <immintrin.h>
#endif

static const uint32_t initial_state[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                          0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

static const uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t rotate(uint32_t word, int bits) {
  return word >> bits | word << (32 - bits);
}

static void compress_in_c(uint32_t state[8], const uint8_t *block) {
  uint32_t w[64];
  for (int i = 0; i < 16; i++, block += 4) {
    w[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | (uint32_t)block[2] << 8 | block[3];
  }
  for (int i = 16; i < 64; i++) {
    uint32_t x = w[i - 15], y = w[i - 2];
    w[i] = w[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[i - 7] +
           (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
  }
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
  uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
  for (int i = 0; i < 64; i++) {
    uint32_t first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (g ^ (e & (f ^ g))) +
                     round_constants[i] + w[i];
    uint32_t second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) | (c & (a | b)));
    h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d;
  state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

#ifdef USES_SHA
/* The instructions want the state as the words a, b, e, f and c, d, g, h, highest first. Each step
 * does four rounds, and `w` has the sixteen words of the schedule that are in reach. */
static void USES_SHA compress_in_x86(uint32_t state[8], const uint8_t *block) {
  const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
  __m128i *halves = (__m128i *)state;
  __m128i abcd = _mm_shuffle_epi32(_mm_loadu_si128(halves), 0x1b);
  __m128i efgh = _mm_shuffle_epi32(_mm_loadu_si128(halves + 1), 0x1b);
  const __m128i old_abef = _mm_unpackhi_epi64(efgh, abcd),
                old_cdgh = _mm_unpacklo_epi64(efgh, abcd);
  __m128i abef = old_abef, cdgh = old_cdgh, w[4];
#pragma GCC unroll 16
  for (size_t i = 0; i < 16; i++) {
    if (i < 4) {
      w[i] = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)block + i), big_endian);
    } else {
      __m128i sum = _mm_add_epi32(_mm_sha256msg1_epu32(w[i % 4], w[(i + 1) % 4]),
                                  _mm_alignr_epi8(w[(i + 3) % 4], w[(i + 2) % 4], 4));
      w[i % 4] = _mm_sha256msg2_epu32(sum, w[(i + 3) % 4]);
    }
    __m128i added = _mm_add_epi32(w[i % 4], _mm_loadu_si128((const __m128i *)round_constants + i));
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, added);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(added, added));
  }
  abef = _mm_add_epi32(abef, old_abef);
  cdgh = _mm_add_epi32(cdgh, old_cdgh);
  _mm_storeu_si128(halves, _mm_shuffle_epi32(_mm_unpackhi_epi64(cdgh, abef), 0x1b));
  _mm_storeu_si128(halves + 1, _mm_shuffle_epi32(_mm_unpacklo_epi64(cdgh, abef), 0x1b));
}
#endif

Sha256 sha256_new(void) {
  Sha256 sha = {.compress = compress_in_c};
  memcpy(sha.state, initial_state, sizeof sha.state);
#ifdef USES_SHA
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && ebx & bit_SHA)
    sha.compress = compress_in_x86;
#endif
  return sha;
}

void sha256_add(Sha256 *sha, const void *data, size_t size) {
  const uint8_t *bytes = data;
  size_t used = sha->length % SHA256_BLOCK;
  sha->length += size;
  while (used + size >= SHA256_BLOCK) {
    size_t room = SHA256_BLOCK - used;
    if (used) memcpy(sha->block + used, bytes, room);
    sha->compress(sha->state, used ? sha->block : bytes);
    bytes += room, size -= room, used = 0;
  }
  if (size) memcpy(sha->block + used, bytes, size);
}

Hash sha256_finish(Sha256 *sha) {
  enum { LENGTH_AT = SHA256_BLOCK - 8 };
  size_t used = sha->length % SHA256_BLOCK;
  sha->block[used++] = 0x80;
  memset(sha->block + used, 0, SHA256_BLOCK - used);
  if (used > LENGTH_AT) {
    sha->compress(sha->state, sha->block);
    memset(sha->block, 0, SHA256_BLOCK);
  }
  sha256_put32(sha->block + LENGTH_AT, (uint32_t)(sha->length >> 29));
  sha256_put32(sha->block + LENGTH_AT + 4, (uint32_t)(sha->length << 3));
  sha->compress(sha->state, sha->block);

  Hash hash;
#pragma GCC unroll 8
  for (size_t i = 0; i < 8; i++) sha256_put32(hash.bytes + 4 * i, sha->state[i]);
  memcpy(sha->state, initial_state, sizeof sha->state);
  sha->length = 0;
  return hash;
}

void sha256_hex(const Hash *hash, char *out) {
  for (size_t i = 0; i < sizeof hash->bytes; i++)
    sqlite3_snprintf(3, out + 2 * i, "%02x", hash->bytes[i]);
}
