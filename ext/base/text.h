/* Runs of bytes, and UTF-8. */
#ifndef BEHALF_BASE_TEXT_H
#define BEHALF_BASE_TEXT_H

#include <string.h>

#include "base/api.h"

/* Bytes that need not end in a NUL, and may hold one. */
typedef struct Text {
  const char *start;
  size_t length;
} Text;

/* The bytes of a variable. */
#define BYTES_OF(variable) ((Text){(const char *)&(variable), sizeof(variable)})

PRIVATE Text text_of(const char *string);
static inline bool text_equal(Text a, Text b) {
  return a.length == b.length && (a.length == 0 || memcmp(a.start, b.start, a.length) == 0);
}
PRIVATE bool text_starts(Text text, const char *prefix);

enum {
  UTF8_BROKEN = -1,   /* no character: stray, cut short, spelt too long, or beyond Unicode */
  UTF8_SURROGATE = -2 /* half of a pair of UTF-16 */
};

/* Returns the code point at `*at`, or one of those two, and steps past it. */
PRIVATE long utf8_read(const char **at);

/* Writes a code point in up to four bytes, and returns the end of them. */
PRIVATE char *utf8_write(char *out, long code);

#endif
