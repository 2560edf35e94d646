#include "capture/replay.h"

#include <stdint.h>

#include "base/query.h"
#include "base/value.h"
#include "capture/describe.h"
#include "capture/log.h"

/* The columns of the template entries_of_row. */
enum { SEQ, OP, PART, MASK_BITS, OLD_KEY, SLOT_0 };

/* A cell's live_column, where it is not a column of the statement of live rows. */
enum { UNREAD = 0, SPILLED = -1 };

static void free_spilled(void *replay) {
  sqlite3_value_free(((Replay *)replay)->spilled);
}

Replay *replay_new(Call *call, const Tracking *tracking, Record *description) {
  Replay *replay = call_alloc(call, sizeof *replay);
  if (!replay || !call_defer(call, free_spilled, replay)) return NULL;
  replay->tracking = tracking;
  replay->entries = query(call, SQL(entries_of_row), "");
  replay->has_lost_cells = query_int(call, SQL(has_lost_cells), "");
  replay->cells = call_alloc(call, (size_t)tracking->table->column_count * sizeof(Cell));
  if (!replay->cells) return NULL;
  int room = sqlite3_limit(call->db, SQLITE_LIMIT_COLUMN, -1) - 1;
  for (int i = 0, position = 0; i < tracking->table->column_count; i++) {
    if (!describe_is_readable(tracking, i)) continue;
    const char *name = tracking->table->columns[i].name;
    if (position == room && !replay->spills) {
      replay->spills = true;
      replay->cells[i].live_column = SPILLED;
      record_identifier(call, description, FIELD(spilled), name);
    } else {
      replay->cells[i].live_column = ++position;
      record_identifier(call, record_add(call, description, FIELD(live_cells)), FIELD(name), name);
    }
  }
  return replay;
}

sqlite3_value *replay_value(const Replay *replay, sqlite3_stmt *live, int index) {
  int column = replay->cells[index].live_column;
  if (column == SPILLED) return replay->spilled;
  return column == UNREAD ? NULL : sqlite3_column_value(live, column);
}

/* An erased cell reads as NULL, but does not explain a live NULL. */
static bool is_lost(Call *call, const Replay *replay, int slot) {
  sqlite3_stmt *entry = replay->entries;
  if (!replay->has_lost_cells || sqlite3_column_type(entry, SLOT_0 + slot) != SQLITE_NULL)
    return false;
  return (sqlite3_uint64)query_int(call, SQL(read_lost_cells), "i",
                                   sqlite3_column_int64(entry, SEQ)) >>
             slot &
         1;
}

/* Takes from the present entry what it tells of each cell. Entries come newest first, so the first
 * word on a cell stands, and a change's parts come before the entry that has its seq. Returns
 * whether any cell's last change is still to be found. */
static bool read_entry(Call *call, Replay *replay, sqlite3_stmt *live) {
  const Tracking *tracking = replay->tracking;
  sqlite3_stmt *entry = replay->entries;
  bool whole = sqlite3_column_int(entry, OP) > 0, searching = false;
  int part = sqlite3_column_int(entry, PART);
  sqlite3_uint64 mask = (sqlite3_uint64)sqlite3_column_int64(entry, MASK_BITS);

  for (int i = 0; i < tracking->table->column_count; i++) {
    Cell *cell = &replay->cells[i];
    const Place *place = &tracking->places[i];
    if (cell->changed_at || !registry_is_logged(tracking, i)) continue;
    bool changed = place->part == part && (mask >> place->slot & 1);
    if (cell->live_column && !cell->valued && (changed || (place->part == part && whole))) {
      cell->valued = true;
      cell->differs = !value_same(call, sqlite3_column_value(entry, SLOT_0 + place->slot),
                                  replay_value(replay, live, i)) ||
                      is_lost(call, replay, place->slot);
    }
    cell->pending |= changed;
    if (cell->pending && part == 0) cell->changed_at = sqlite3_column_int64(entry, SEQ);
    searching |= !cell->changed_at;
  }
  return searching;
}

/* Goes on in the history of the key that the present entry's row came from. */
static void follow_old_key(Call *call, Replay *replay) {
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *entry = replay->entries;
  sqlite3_int64 before = sqlite3_column_int64(entry, SEQ);
  sqlite3_value *key = call_copy_value(call, sqlite3_column_value(entry, OLD_KEY));
  query_bind(call, entry, "ivi", replay->tracking->id, key, before - 1);
  call_unwind(call, mark);
}

static void replay_row(Call *call, Replay *replay, sqlite3_stmt *live) {
  int count = replay->tracking->table->column_count;
  for (int i = 0; i < count; i++) {
    replay->cells[i] = (Cell){.live_column = replay->cells[i].live_column};
  }
  replay->alive = false;

  sqlite3_stmt *entry = replay->entries;
  query_bind(call, entry, "ivi", replay->tracking->id, sqlite3_column_value(live, 0),
             (sqlite3_int64)INT64_MAX);
  while (query_row(call, entry)) {
    int op = sqlite3_column_int(entry, OP);
    if (op < 0 || sqlite3_column_int64(entry, SEQ) < 1) break;
    replay->alive |= op > 0;
    bool searching = read_entry(call, replay, live);
    if (sqlite3_column_int(entry, PART) != 0) continue;
    if (op == OP_INSERT || op == OP_BASELINE || (replay->alive && !searching)) break;
    if (sqlite3_column_type(entry, OLD_KEY) != SQLITE_NULL) follow_old_key(call, replay);
  }
  sqlite3_reset(entry);

  for (int i = 0; i < count; i++) {
    Cell *cell = &replay->cells[i];
    if (cell->live_column && !cell->valued) cell->differs = true;
  }
}

bool replay_next(Call *call, Replay *replay, sqlite3_stmt *live) {
  if (!query_row(call, live)) return false;
  if (replay->spills) {
    sqlite3_value_free(replay->spilled);
    replay->spilled = sqlite3_value_dup(sqlite3_column_value(live, 0));
    if (!replay->spilled) call_fail(call, SQLITE_NOMEM, "out of memory");
    if (!query_row(call, live)) return false;
  }
  replay_row(call, replay, live);
  return call_ok(call);
}
