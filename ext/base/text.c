#include "base/text.h"

#include <string.h>

Text text_of(const char *string) {
  return (Text){string, strlen(string)};
}

bool text_equal(Text a, Text b) {
  return a.length == b.length && (a.length == 0 || memcmp(a.start, b.start, a.length) == 0);
}

bool text_starts(Text text, const char *prefix) {
  size_t length = strlen(prefix);
  return text.length >= length && text_equal((Text){text.start, length}, (Text){prefix, length});
}
