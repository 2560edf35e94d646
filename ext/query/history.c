#include "query/functions.h"

#include "capture/subject.h"

static void *prepare_history(Call *call, const char *table) {
  return subject_open(call, table);
}

static sqlite3_stmt *start_history(Call *call, void *state, sqlite3_value **args) {
  const Subject *subject = state;
  if (!args[1]) return query(call, SQL(changes_of_table), "i", subject->table_id);
  sqlite3_value *key = key_resolve(call, subject->keys, args[1], KEY_OF_ANY_ROW);
  return query(call, SQL(changes_of_row), "iv", subject->table_id, key);
}

static const RowSource history_source = {.name = "behalf_history",
                                         .columns = SQL(history_columns),
                                         .args = {"table", "key"},
                                         .required_args = 1,
                                         .prepare = prepare_history,
                                         .start = start_history,
                                         .for_each = SQL(history_of_change)};

void history_register(Call *call) {
  rows_register(call, &history_source);
}
