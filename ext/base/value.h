#ifndef BEHALF_BASE_VALUE_H
#define BEHALF_BASE_VALUE_H

#include "base/call.h"

/* Whether two values are the same, type for type and bit for bit. */
PRIVATE bool value_same(Call *call, sqlite3_value *a, sqlite3_value *b);

/* The value as SQL would spell it, for a message. */
PRIVATE const char *value_quoted(Call *call, sqlite3_value *value);

/* The bytes of a text or a BLOB; 0 for any other value, and for NULL. */
PRIVATE int value_size(sqlite3_value *value);

/* Replaces the value that `*slot` owns with a copy of `value`. On failure, leaves it as it is. */
PRIVATE void value_keep(Call *call, sqlite3_value **slot, const sqlite3_value *value);

#endif
