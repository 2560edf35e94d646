#include "import/input/unicode.h"

size_t utf8_sequence(const char *at) {
  static const long least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
  const unsigned char *bytes = (const unsigned char *)at;
  if (*bytes < 0xc0 || *bytes >= 0xf8) return 0;
  size_t length = 2U + (*bytes >= 0xe0) + (*bytes >= 0xf0);
  long code = *bytes & 0x7f >> length;
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (bytes[i] & 0x3f);
  }
  bool surrogate = code >> 10 == HIGH_SURROGATE || code >> 10 == LOW_SURROGATE;
  return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

char *utf8_write(char *out, long code) {
  static const int leads[] = {0, 0xc0, 0xe0, 0xf0};
  int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *out++ = (char)(leads[following] | code >> 6 * following);
  while (following-- > 0) *out++ = (char)(0x80 | (code >> 6 * following & 0x3f));
  return out;
}

long json_code_unit(const char *at) {
  if (at[0] != '\\' || at[1] != 'u') return -1;
  long unit = 0;
  for (int i = 2; i < 6; i++) {
    int letter = at[i] | 0x20;
    bool is_digit = at[i] >= '0' && at[i] <= '9';
    if (!is_digit && (letter < 'a' || letter > 'f')) return -1;
    unit = unit * 16 + (is_digit ? at[i] - '0' : letter - 'a' + 10);
  }
  return unit;
}
