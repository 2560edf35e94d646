#include "query/graph/text.h"

enum { CONTROL_PICTURES = 0x2400, DELETE_PICTURE = 0x2421, REPLACEMENT = 0xFFFD };

/* The first code point that takes 1, 2, 3 and 4 bytes, and the marks of its first byte. */
static const unsigned least[] = {0, 0x80, 0x800, 0x10000};
static const unsigned marks[] = {0, 0xC0, 0xE0, 0xF0};

static unsigned decode(const char **text) {
  unsigned code = (unsigned char)*(*text)++;
  if (code < 0x80) return code;
  if (code < 0xC0 || code > 0xF4) return REPLACEMENT;
  int more = 1 + (code >= 0xE0) + (code >= 0xF0);
  code -= marks[more];
  for (int i = 0; i < more; i++) {
    unsigned byte = (unsigned char)**text;
    if ((byte & 0xC0) != 0x80) return REPLACEMENT;
    code = code << 6 | (byte & 0x3F);
    ++*text;
  }
  return code < least[more] || code > 0x10FFFF ? REPLACEMENT : code;
}

unsigned text_next(const char **text) {
  if (!**text) return 0;
  unsigned code = decode(text);
  if (code < ' ' && code != '\n') return CONTROL_PICTURES + code;
  if (code == 0x7F) return DELETE_PICTURE;
  bool control = code >= 0x80 && code <= 0x9F;
  bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return control || surrogate || code == 0xFFFE || code == 0xFFFF ? REPLACEMENT : code;
}

void text_append(sqlite3_str *out, unsigned code) {
  int more = (code >= least[1]) + (code >= least[2]) + (code >= least[3]);
  sqlite3_str_appendchar(out, 1, (char)(marks[more] | code >> (6 * more)));
  while (more--) sqlite3_str_appendchar(out, 1, (char)(0x80 | (code >> (6 * more) & 0x3F)));
}

bool text_is_alnum(unsigned code) {
  return (code >= '0' && code <= '9') || (code >= 'A' && code <= 'Z') ||
         (code >= 'a' && code <= 'z');
}
