#include "base/query.h"
#include "capture/cursor.h"
#include "capture/registry.h"
#include "forget/forget.h"

typedef struct Survivors {
  Cursor cursor;
  sqlite3_int64 horizon;
  const Place *places;
  bool *wanted; /* for each place: the present row's last change of it is yet to be met */
} Survivors;

/* Keeps an entry, except for those cells. */
static void spare_entry(Call *call, sqlite3_int64 seq, sqlite3_int64 except) {
  if (except) {
    query_run(call, SQL(spare_entry_but), "ii", seq, except);
  } else {
    query_run(call, SQL(spare_entry), "i", seq);
  }
}

/* Returns whether the present entry has the last change of any cell. `*overwritten` gets the cells
 * whose values it holds, and that a later entry has changed or the table has dropped. */
static bool meet_entry(Survivors *survivors, sqlite3_int64 *overwritten) {
  const Cursor *entry = &survivors->cursor;
  bool explains = false, *wanted = survivors->wanted;
  for (const Place *place = survivors->places; place; place = place->next, wanted++) {
    if (*wanted && cursor_changes(entry, place)) {
      explains = true;
      *wanted = false;
    } else if (!*wanted && place->treatment == TREAT_RECORD && !place_is_key(place) &&
               cursor_holds(entry, place)) {
      *overwritten |= place_cell(place);
    }
  }
  return explains;
}

static void spare_row(Call *call, Survivors *survivors, sqlite3_value *key) {
  bool *wanted = survivors->wanted;
  for (const Place *place = survivors->places; place; place = place->next) {
    *wanted++ = place->until > survivors->horizon;
  }
  Cursor *entry = &survivors->cursor;
  cursor_seek(call, entry, key, survivors->horizon);
  bool met_whole_row = false, needs_head = false;
  while (cursor_step(call, entry) && !op_ends_row(entry->op) && entry->seq > 0) {
    sqlite3_int64 overwritten = 0;
    bool starts = op_starts_row(entry->op), whole = op_holds_row(entry->op);
    if (meet_entry(survivors, &overwritten) || (whole && !met_whole_row) ||
        (entry->is_head && (needs_head || entry->arrives || starts))) {
      spare_entry(call, entry->seq, overwritten);
      needs_head = !entry->is_head;
    }
    if (!entry->is_head) continue;
    if (starts) break;
    met_whole_row |= whole;
    /* Without the entry that left the old key, that key would seem to be in use. */
    if (entry->arrives) spare_entry(call, cursor_follow_back(call, entry), 0);
  }
}

void survivors_spare(Call *call, sqlite3_int64 table_id, sqlite3_int64 horizon) {
  Cleanup *mark = call->cleanups;
  const char *name = query_text(call, SQL(name_of_table), "i", table_id);
  const Place *places = registry_places(call, table_id, name);
  size_t count = 0;
  for (const Place *place = places; place; place = place->next) count++;
  Survivors survivors = {cursor_open(call, table_id, BACKWARD), horizon, places,
                         call_alloc(call, count * sizeof(bool))};
  sqlite3_stmt *keys = query(call, SQL(keys_alive_at), "ii", table_id, horizon);
  while (survivors.wanted && query_row(call, keys))
    spare_row(call, &survivors, sqlite3_column_value(keys, 0));
  call_unwind(call, mark);
}
