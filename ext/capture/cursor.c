#include "capture/cursor.h"

/* The columns of the templates entries_up_to and heads_after. The slots follow the key. */
enum { LOG_SEQ, LOG_OP, LOG_PART, LOG_MASK, LOG_OLD_KEY, LOG_KEY };

/* The parameters of entries_up_to that follow the table and the key. */
enum { LAST_SEQ = 3, WANTED_OF_HEAD, WANTED_OF_PARTS };

/* A skip costs about as much as three steps, even if there is nothing to pass over. */
enum { STEPS_BEFORE_SKIP = 8 };

Cursor cursor_open(Call *call, sqlite3_int64 table_id, Direction direction) {
  Sql entries = direction == FORWARD ? SQL(heads_after) : SQL(entries_up_to);
  return (Cursor){.table_id = table_id, .entries = query(call, entries, "")};
}

void cursor_seek(Call *call, Cursor *cursor, sqlite3_value *key, sqlite3_int64 seq) {
  query_bind(call, cursor->entries, "ivi", cursor->table_id, key, seq);
  cursor->steps = 0;
}

bool cursor_step(Call *call, Cursor *cursor) {
  sqlite3_stmt *entry = cursor->entries;
  if (!query_row(call, entry)) return false;
  cursor->seq = sqlite3_column_int64(entry, LOG_SEQ);
  cursor->op = (Op)sqlite3_column_int(entry, LOG_OP);
  cursor->part = sqlite3_column_int(entry, LOG_PART);
  cursor->mask = (sqlite3_uint64)sqlite3_column_int64(entry, LOG_MASK);
  cursor->replaces =
      op_holds_row(cursor->op) || (cursor->op == OP_UPDATE && cursor->mask & BY_REPLACE);
  cursor->is_head = cursor->part == 0;
  cursor->arrives = sqlite3_column_type(entry, LOG_OLD_KEY) != SQLITE_NULL;
  cursor->steps++;
  return true;
}

bool cursor_should_skip(const Cursor *cursor) {
  return cursor->is_head && cursor->steps >= STEPS_BEFORE_SKIP;
}

static void bind_wanted(Call *call, sqlite3_stmt *entries, const Place *const *wanted, int count) {
  int parts = 1;
  for (int i = 0; i < count; i++) {
    if (wanted[i]->part >= parts) parts = wanted[i]->part + 1;
  }
  int *masks = call_alloc(call, (size_t)parts * sizeof *masks);
  if (!masks) return;
  for (int i = 0; i < count; i++) masks[wanted[i]->part] |= (int)place_cell(wanted[i]);
  sqlite3_str *digits = sqlite3_str_new(call->db);
  for (int part = 0; part < parts; part++) sqlite3_str_appendf(digits, "%06d", masks[part]);
  call_check(call, sqlite3_bind_text(entries, WANTED_OF_PARTS, call_take(call, digits), -1,
                                     SQLITE_TRANSIENT));
  call_check(call, sqlite3_bind_int(entries, WANTED_OF_HEAD, masks[0]));
}

/* The filter finds only where to go on from, since it would also hide the head of that change. */
void cursor_skip(Call *call, Cursor *cursor, const Place *const *wanted, int count) {
  if (!call_ok(call)) return;
  sqlite3_stmt *entries = cursor->entries;
  Cleanup *mark = call->cleanups;
  sqlite3_reset(entries);
  bind_wanted(call, entries, wanted, count);
  call_check(call, sqlite3_bind_int64(entries, LAST_SEQ, cursor->seq - 1));
  sqlite3_int64 seq = query_row(call, entries) ? sqlite3_column_int64(entries, LOG_SEQ) : INT64_MIN;
  sqlite3_reset(entries);
  call_check(call, sqlite3_bind_null(entries, WANTED_OF_HEAD));
  call_check(call, sqlite3_bind_int64(entries, LAST_SEQ, seq));
  cursor->steps = 0;
  call_unwind(call, mark);
}

int cursor_compare(const Cursor *cursor, const Place *place) {
  if (place->treatment == TREAT_EXCLUDE) return -1;
  return (place->part > cursor->part) - (place->part < cursor->part);
}

bool cursor_changes(const Cursor *cursor, const Place *place) {
  return cursor_compare(cursor, place) == 0 && cursor->mask >> place->slot & 1;
}

bool cursor_holds(const Cursor *cursor, const Place *place) {
  return op_holds_row(cursor->op) ? cursor_compare(cursor, place) == 0
                                  : cursor_changes(cursor, place);
}

sqlite3_value *cursor_value(const Cursor *cursor, const Place *place) {
  return sqlite3_column_value(cursor->entries, LOG_KEY + place->slot);
}

bool cursor_has_lost(Call *call, const Cursor *cursor, const Place *place) {
  if (sqlite3_value_type(cursor_value(cursor, place)) != SQLITE_NULL) return false;
  return (sqlite3_uint64)query_int(call, SQL(read_lost_cells), "i", cursor->seq) >> place->slot & 1;
}

sqlite3_int64 cursor_follow_back(Call *call, Cursor *cursor) {
  Cleanup *mark = call->cleanups;
  sqlite3_value *key = call_copy_value(call, sqlite3_column_value(cursor->entries, LOG_OLD_KEY));
  sqlite3_int64 vacated =
      query_int(call, SQL(find_vacate), "ivi", cursor->table_id, key, cursor->seq);
  cursor_seek(call, cursor, key, cursor->seq - 1);
  call_unwind(call, mark);
  return vacated;
}

bool cursor_change(Call *call, const Cursor *cursor, Change *change) {
  bool moves = cursor->op == OP_VACATE;
  sqlite3_stmt *head =
      moves ? query(call, SQL(change_that_vacated), "i", cursor->seq) : cursor->entries;
  if (moves && !query_row(call, head)) return false;
  *change = (Change){sqlite3_column_int64(head, LOG_SEQ), (Op)sqlite3_column_int(head, LOG_OP),
                     call_copy_value(call, sqlite3_column_value(head, LOG_KEY)), moves};
  return call_ok(call);
}
