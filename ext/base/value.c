#include "base/value.h"

#include <string.h>

#include "base/query.h"

static bool same_bytes(const void *a, int a_size, const void *b, int b_size) {
  return a_size == b_size && (a_size == 0 || (a && b && memcmp(a, b, (size_t)a_size) == 0));
}

bool value_same(Call *call, sqlite3_value *a, sqlite3_value *b) {
  int type = sqlite3_value_type(a);
  if (type != sqlite3_value_type(b)) return false;
  if (type == SQLITE_NULL) return true;
  if (type == SQLITE_INTEGER) return sqlite3_value_int64(a) == sqlite3_value_int64(b);
  if (type == SQLITE_FLOAT) {
    double x = sqlite3_value_double(a), y = sqlite3_value_double(b);
    return same_bytes(&x, sizeof x, &y, sizeof y);
  }
  const void *x = type == SQLITE_TEXT ? sqlite3_value_text(a) : sqlite3_value_blob(a);
  const void *y = type == SQLITE_TEXT ? sqlite3_value_text(b) : sqlite3_value_blob(b);
  if (type == SQLITE_TEXT && (!x || !y)) call_out_of_memory(call);
  return same_bytes(x, sqlite3_value_bytes(a), y, sqlite3_value_bytes(b));
}

void value_keep(Call *call, sqlite3_value **slot, const sqlite3_value *value) {
  sqlite3_value *copy = sqlite3_value_dup(value);
  if (!copy) {
    call_out_of_memory(call);
    return;
  }
  sqlite3_value_free(*slot);
  *slot = copy;
}

const char *value_quoted(Call *call, sqlite3_value *value) {
  return query_text(call, SQL(quote_value), "v", value);
}

/* Asking a number for its size would turn it into text. */
int value_size(sqlite3_value *value) {
  int type = value ? sqlite3_value_type(value) : SQLITE_NULL;
  return type == SQLITE_TEXT || type == SQLITE_BLOB ? sqlite3_value_bytes(value) : 0;
}
