#include "query/graph/model.h"

enum { CONTROL_PICTURES = 0x2400, DELETE_PICTURE = 0x2421, REPLACEMENT = 0xFFFD };

unsigned label_next(const char **text) {
  if (!**text) return 0;
  long code = utf8_read(text);
  if (code < 0 || (code >= 0x80 && code <= 0x9F) || code == 0xFFFE || code == 0xFFFF) {
    return REPLACEMENT;
  }
  if (code < ' ' && code != '\n') return CONTROL_PICTURES + (unsigned)code;
  return code == 0x7F ? DELETE_PICTURE : (unsigned)code;
}

void label_append(sqlite3_str *out, unsigned code) {
  char bytes[4];
  sqlite3_str_append(out, bytes, (int)(utf8_write(bytes, code) - bytes));
}

bool label_is_alnum(unsigned code) {
  return (code >= '0' && code <= '9') || (code >= 'A' && code <= 'Z') ||
         (code >= 'a' && code <= 'z');
}
