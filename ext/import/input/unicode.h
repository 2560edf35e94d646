/* The little that reading JSON needs to know of Unicode. */
#ifndef BEHALF_IMPORT_INPUT_UNICODE_H
#define BEHALF_IMPORT_INPUT_UNICODE_H

#include "base/api.h"

/* The top six bits of a UTF-16 code unit that is half of a pair. */
enum { HIGH_SURROGATE = 0x36, LOW_SURROGATE = 0x37 };

/* The length of the character above ASCII that starts at `at`; 0 if it is not well formed. */
size_t utf8_sequence(const char *at);

/* Writes a character, and returns the end of it. */
char *utf8_write(char *out, long code);

/* The value of the \uXXXX at `at`; -1 if there is none. */
long json_code_unit(const char *at);

#endif
