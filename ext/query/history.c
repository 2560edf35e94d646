#include "query/functions.h"

#include <stdint.h>

#include "capture/subject.h"

/* Going backward, the changes are listed in windows, each so many times as large as the last. The
 * newest few then come at once, and all of them for little more than one pass. */
enum { FIRST_WINDOW = 64, WINDOW_GROWTH = 8 };

typedef struct History {
  const Subject *subject;
  sqlite3_stmt *window;
  bool of_row;
  sqlite3_value *key;
  sqlite3_int64 size;  /* of the next window */
  sqlite3_int64 floor; /* the seqs up to this one are yet to be listed */
} History;

static void *prepare_history(Call *call, const char *table) {
  History *history = call_alloc(call, sizeof *history);
  if (history) history->subject = subject_open(call, table);
  return history;
}

static void choose_row(Call *call, History *history, sqlite3_value *given) {
  const Subject *subject = history->subject;
  *history =
      (History){.subject = subject,
                .of_row = given != NULL,
                .key = given ? key_resolve(call, subject->keys, given, KEY_OF_ANY_ROW) : NULL};
}

static sqlite3_stmt *start_history(Call *call, void *state, sqlite3_value **args) {
  History *history = state;
  sqlite3_int64 table_id = history->subject->table_id;
  choose_row(call, history, args[1]);
  return history->of_row ? query(call, SQL(changes_of_row), "iv", table_id, history->key)
                         : query(call, SQL(changes_of_table), "i", table_id);
}

static bool bind_next_window(Call *call, void *state) {
  History *history = state;
  sqlite3_int64 table_id = history->subject->table_id, ceiling = history->floor;
  if (ceiling <= 0) return false;
  sqlite3_int64 floor = query_int(call, history->of_row ? SQL(floor_of_row) : SQL(floor_of_table),
                                  "ivi", table_id, history->key, history->size);
  /* The query that is reading may have written since the last window. */
  history->floor = floor < ceiling ? floor : ceiling;
  history->size *= WINDOW_GROWTH;
  query_bind(call, history->window, "ivii", table_id, history->key, history->floor, ceiling);
  return call_ok(call);
}

static sqlite3_stmt *start_history_backward(Call *call, void *state, sqlite3_value **args) {
  History *history = state;
  choose_row(call, history, args[1]);
  history->window = query(call, history->of_row ? SQL(window_of_row) : SQL(window_of_table), "");
  history->size = FIRST_WINDOW;
  history->floor = INT64_MAX;
  return bind_next_window(call, history) ? history->window : NULL;
}

static const RowSource history_source = {.name = "behalf_history",
                                         .columns = SQL(history_columns),
                                         .args = {"table", "key"},
                                         .required_args = 1,
                                         .prepare = prepare_history,
                                         .start = start_history,
                                         .start_backward = start_history_backward,
                                         .refill = bind_next_window,
                                         .for_each = SQL(history_of_changes)};

void history_register(Call *call) {
  rows_register(call, &history_source);
}
