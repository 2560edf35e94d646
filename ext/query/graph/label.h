/* Reading stored text, which can hold any bytes, as characters that every format can carry. */
#ifndef BEHALF_QUERY_GRAPH_LABEL_H
#define BEHALF_QUERY_GRAPH_LABEL_H

#include "base/api.h"

/* Returns the code point at `*text` and steps past it; 0 at the end. An ASCII control character
 * other than the newline is read as its symbol in Unicode's Control Pictures. Any other control
 * character, and all that UTF-8 or XML forbids, is read as U+FFFD. */
PRIVATE unsigned label_next(const char **text);

/* Appends a code point as UTF-8. */
PRIVATE void label_append(sqlite3_str *out, unsigned code);

/* Whether it is an ASCII letter or digit, whatever the locale. */
PRIVATE bool label_is_alnum(unsigned code);

#endif
