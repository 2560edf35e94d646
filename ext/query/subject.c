#include "query/subject.h"

#include "base/query.h"
#include "capture/describe.h"

static bool is_known(Call *call, const char *name) {
  return table_exists(call, name) || registry_find(call, name, NULL);
}

Subject *subject_open(Call *call, const char *name) {
  Subject *subject = call_alloc(call, sizeof *subject);
  const char *bare = table_locate(call, name, is_known);
  if (!bare) table_fail_missing(call, name);
  if (!subject || !bare) return NULL;

  subject->table_id = registry_find(call, bare, &subject->tracked);
  if (!subject->table_id) {
    table_load(call, bare); /* a view, say, has a better error */
    call_fail(call, SQLITE_ERROR, "table \"%s\" is not tracked; start with behalf_track(%Q)", name,
              name);
  }
  const char *live_name = registry_live_name(call, bare);
  if (live_name) {
    subject->tracking = registry_load(call, table_load(call, live_name), true);
    subject->description = describe(call, subject->tracking);
    subject->canonical_key = query_for(call, "canonical_key", subject->description);
  }
  return call_ok(call) ? subject : NULL;
}

static sqlite3_value *first_value(Call *call, sqlite3_stmt *stmt) {
  return query_row(call, stmt) ? call_copy_value(call, sqlite3_column_value(stmt, 0)) : NULL;
}

sqlite3_value *subject_key(Call *call, const Subject *subject, sqlite3_value *given, KeyUse use) {
  if (!subject->tracking || sqlite3_value_type(given) == SQLITE_NULL) return given;
  const Table *table = subject->tracking->table;
  int width = table->key.term_count;
  if (width > 1) given = first_value(call, query(call, "without_spaces", "v", given));

  sqlite3_stmt *newest = query(call, "key_in_history", "vi", given, subject->table_id);
  bool known = query_row(call, newest);
  if (known && (use == KEY_OF_ANY_ROW || sqlite3_column_int(newest, 0))) return given;

  if (width > 1 && query_int(call, "json_array_length", "v", given) != width) {
    if (known) return NULL;
    call_fail(call, SQLITE_ERROR,
              "the key of \"%s\" has %d columns; give a JSON array of as many values, as "
              "json_array() makes",
              table->name, width);
  }
  query_bind(call, subject->canonical_key, "v", given);
  return first_value(call, subject->canonical_key);
}
