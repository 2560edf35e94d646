/* Runs of bytes, and UTF-8. */
#ifndef BEHALF_BASE_TEXT_H
#define BEHALF_BASE_TEXT_H

#include "base/api.h"

/* Bytes that need not end in a NUL, and may hold one. */
typedef struct Text {
  const char *start;
  size_t length;
} Text;

/* The bytes of a variable. */
#define BYTES_OF(variable) ((Text){(const char *)&(variable), sizeof(variable)})

Text text_of(const char *string);
bool text_equal(Text a, Text b);
bool text_starts(Text text, const char *prefix);

#endif
