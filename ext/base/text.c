#include "base/text.h"

#include <string.h>

Text text_of(const char *string) {
  return (Text){string, strlen(string)};
}

bool text_starts(Text text, const char *prefix) {
  size_t length = strlen(prefix);
  return text.length >= length && text_equal((Text){text.start, length}, (Text){prefix, length});
}

long utf8_read(const char **at) {
  static const long least[] = {0, 0x80, 0x800, 0x10000};
  long code = (unsigned char)*(*at)++;
  if (code < 0x80) return code;
  if (code < 0xc0 || code > 0xf4) return UTF8_BROKEN;
  int following = 1 + (code >= 0xe0) + (code >= 0xf0);
  code &= 0x3f >> following;
  for (int i = 0; i < following; i++, ++*at) {
    if ((**at & 0xc0) != 0x80) return UTF8_BROKEN;
    code = code << 6 | (**at & 0x3f);
  }
  if (code < least[following] || code > 0x10ffff) return UTF8_BROKEN;
  return code >= 0xd800 && code <= 0xdfff ? UTF8_SURROGATE : code;
}

char *utf8_write(char *out, long code) {
  static const int leads[] = {0, 0xc0, 0xe0, 0xf0};
  int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *out++ = (char)(leads[following] | code >> 6 * following);
  while (following-- > 0) *out++ = (char)(0x80 | (code >> 6 * following & 0x3f));
  return out;
}
