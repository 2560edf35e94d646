#include "capture/subject.h"

struct KeyFinder {
  const Tracking *tracking;
  sqlite3_stmt *canonical_key;
};

KeyFinder *key_finder_new(Call *call, const Tracking *tracking, const Fields *description) {
  KeyFinder *finder = call_alloc(call, sizeof *finder);
  if (finder) *finder = (KeyFinder){tracking, query_for(call, SQL(canonical_key), description)};
  return call_ok(call) ? finder : NULL;
}

static sqlite3_value *first_value(Call *call, sqlite3_stmt *stmt) {
  sqlite3_value *value =
      query_row(call, stmt) ? call_copy_value(call, sqlite3_column_value(stmt, 0)) : NULL;
  sqlite3_reset(stmt);
  return value;
}

sqlite3_value *key_resolve(Call *call, const KeyFinder *finder, sqlite3_value *given, KeyUse use) {
  if (!finder || !call_ok(call) || sqlite3_value_type(given) == SQLITE_NULL) return given;
  const Table *table = finder->tracking->table;
  int width = table->key.term_count;
  if (width > 1) given = first_value(call, query(call, SQL(without_spaces), "v", given));

  sqlite3_stmt *newest = query(call, SQL(key_in_history), "vi", given, finder->tracking->id);
  bool known = query_row(call, newest);
  bool alive = known && sqlite3_column_int(newest, 0);
  sqlite3_reset(newest);
  if (known && (use == KEY_OF_ANY_ROW || alive)) return given;

  if (width > 1 && query_int(call, SQL(json_array_length), "v", given) != width) {
    if (known) return NULL;
    call_error(call,
               "the key of \"%s\" has %d columns; give a JSON array of as many values, as "
               "json_array() makes",
               table->name, width);
  }
  query_bind(call, finder->canonical_key, "v", given);
  return first_value(call, finder->canonical_key);
}
