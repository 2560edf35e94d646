#include "base/uuid.h"

#include <time.h>

const char *uuid_mint(Call *call) {
  enum { NS_PER_MS = 1000000, FRACTIONS_PER_MS = 4096 };
  struct timespec now = {0};
  if (!timespec_get(&now, TIME_UTC)) call_error(call, "cannot read the clock");
  sqlite3_uint64 ms = (sqlite3_uint64)now.tv_sec * 1000 + (sqlite3_uint64)now.tv_nsec / NS_PER_MS;
  sqlite3_uint64 fraction = (sqlite3_uint64)now.tv_nsec % NS_PER_MS * FRACTIONS_PER_MS / NS_PER_MS;
  sqlite3_uint64 random = 0;
  sqlite3_randomness(sizeof random, &random);

  /* 48 bits of milliseconds, the version, 12 bits of their fraction, the variant, 62
   * random bits. */
  return call_printf(call, "%08llx-%04llx-7%03llx-%04llx-%012llx", ms >> 16, ms & 0xffff, fraction,
                     0x8000 | (random >> 50), random & 0xffffffffffff);
}
