/* Takes the place of ASan's strncmp(), which reports each call to libFuzzer. The extension makes
 * one for each token of the schema, which says nothing of the input and took a sixth of the time.
 * This file is compiled with ASan, so each byte that is read is still checked. */
#include <stddef.h>

int strncmp(const char *a, const char *b, size_t count) {
  for (; count > 0; a++, b++, count--) {
    if (*a != *b || !*a) return (unsigned char)*a - (unsigned char)*b;
  }
  return 0;
}
