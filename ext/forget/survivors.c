#include "capture/cursor.h"
#include "capture/registry.h"
#include "forget/forget.h"

typedef struct SurvivingCell {
  const Place *place;
  bool wanted; /* the present row's last change of it is yet to be met */
} SurvivingCell;

typedef struct Survivors {
  Cursor cursor;
  sqlite3_int64 horizon;
  SurvivingCell *cells; /* in the order of the places */
  size_t count;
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
  SurvivingCell *cell = survivors->cells, *end = cell + survivors->count;
  /* A wide row has many entries, so this finds the entry's first cell by halving. */
  for (SurvivingCell *high = end; cell < high;) {
    SurvivingCell *middle = cell + (high - cell) / 2;
    if (cursor_compare(entry, middle->place) < 0) {
      cell = middle + 1;
    } else {
      high = middle;
    }
  }
  bool explains = false;
  for (; cell < end && cursor_compare(entry, cell->place) == 0; cell++) {
    const Place *place = cell->place;
    if (cell->wanted && cursor_changes(entry, place)) {
      explains = true;
      cell->wanted = false;
    } else if (!cell->wanted && place->treatment == TREAT_RECORD && !place_is_key(place) &&
               cursor_holds(entry, place)) {
      *overwritten |= place_cell(place);
    }
  }
  return explains;
}

static void spare_row(Call *call, Survivors *survivors, sqlite3_value *key) {
  for (size_t i = 0; i < survivors->count; i++) {
    survivors->cells[i].wanted = survivors->cells[i].place->until > survivors->horizon;
  }
  Cursor *entry = &survivors->cursor;
  cursor_seek(call, entry, key, survivors->horizon);
  bool met_whole_row = false, kept_rewrite = false, needs_head = false;
  while (cursor_step(call, entry) && !op_ends_row(entry->op) && entry->seq > 0) {
    sqlite3_int64 overwritten = 0;
    bool starts = op_starts_row(entry->op), whole = entry->replaces;
    /* Readers go back no further than the newest rewrite, so that one must keep all its parts. */
    bool rewrites = entry->op == OP_REWRITE;
    if (meet_entry(survivors, &overwritten) || (whole && !met_whole_row) ||
        (rewrites && !entry->is_head && !kept_rewrite) ||
        (entry->is_head && (needs_head || entry->arrives || starts))) {
      spare_entry(call, entry->seq, overwritten);
      needs_head = !entry->is_head;
      kept_rewrite |= rewrites && entry->is_head;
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
  Survivors survivors = {.cursor = cursor_open(call, table_id, BACKWARD), .horizon = horizon};
  for (const Place *place = places; place; place = place->next) survivors.count++;
  SurvivingCell *cell = survivors.cells = call_alloc(call, survivors.count * sizeof *cell);
  for (const Place *place = places; cell && place; place = place->next) cell++->place = place;
  sqlite3_stmt *keys = query(call, SQL(keys_alive_at), "ii", table_id, horizon);
  while (cell && query_row(call, keys)) spare_row(call, &survivors, sqlite3_column_value(keys, 0));
  call_unwind(call, mark);
}
