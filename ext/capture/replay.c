#include "capture/replay.h"

#include <stdint.h>

#include "capture/describe.h"
#include "capture/rowids.h"

/* A cell's live_column, where it is not a column of the statement of live rows. */
enum { UNREAD = 0, SPILLED = -1 };

static void free_spilled(void *replay) {
  sqlite3_value_free(((Replay *)replay)->spilled);
}

Replay *replay_new(Call *call, const Tracking *tracking, Fields *description) {
  Replay *replay = call_alloc(call, sizeof *replay);
  if (!replay || !call_defer(call, free_spilled, replay)) return NULL;
  replay->tracking = tracking;
  replay->cursor = cursor_open(call, tracking->id, BACKWARD);
  replay->has_lost_cells = query_int(call, SQL(has_lost_cells), "");
  replay->first_moved = rowids_first_moved(call, tracking, description);
  replay->cells = call_alloc(call, (size_t)tracking->table->column_count * sizeof(Cell));
  replay->only = -1;
  replay->wanted =
      (const Place **)call_alloc(call, (size_t)tracking->table->column_count * sizeof(Place *));
  if (!call_ok(call)) return NULL;
  int room = sqlite3_limit(call->db, SQLITE_LIMIT_COLUMN, -1) - 1;
  for (int i = 0, position = 0; i < tracking->table->column_count; i++) {
    if (!describe_is_readable(tracking, i)) continue;
    const char *name = tracking->table->columns[i].name;
    if (position == room && !replay->spills) {
      replay->spills = true;
      replay->cells[i].live_column = SPILLED;
      field_identifier(call, description, FIELD(spilled), name);
    } else {
      replay->cells[i].live_column = ++position;
      field_identifier(call, fields_add(call, description, FIELD(live_cells)), FIELD(name), name);
    }
  }
  return replay;
}

sqlite3_value *replay_value(const Replay *replay, sqlite3_stmt *live, int index) {
  int column = replay->cells[index].live_column;
  if (column == SPILLED) return replay->spilled;
  return column == UNREAD ? NULL : sqlite3_column_value(live, column);
}

/* Whether the cell's last change is still to be found. */
static bool is_wanted(const Replay *replay, int index) {
  const Cell *cell = &replay->cells[index];
  return !cell->changed_at && !cell->never_set && (replay->only < 0 || replay->only == index) &&
         registry_is_logged(replay->tracking, index);
}

static void skip_to_wanted(Call *call, Replay *replay) {
  int count = 0;
  for (int i = 0; i < replay->tracking->table->column_count; i++) {
    if (is_wanted(replay, i)) replay->wanted[count++] = &replay->tracking->places[i];
  }
  cursor_skip(call, &replay->cursor, replay->wanted, count);
}

/* Takes from the present entry what it tells of each cell. Entries come newest first, so the first
 * value found for a cell is its latest, and a change's head comes after its other entries. Returns
 * whether any cell's last change is still to be found. */
static bool replay_entry(Call *call, Replay *replay, sqlite3_stmt *live) {
  const Tracking *tracking = replay->tracking;
  const Cursor *entry = &replay->cursor;
  bool searching = false;
  for (int i = 0; i < tracking->table->column_count; i++) {
    Cell *cell = &replay->cells[i];
    const Place *place = &tracking->places[i];
    if (!is_wanted(replay, i)) continue;
    cell->never_set = entry->seq <= place->since;
    if (cell->never_set) continue;
    if (cell->live_column && !cell->valued && cursor_holds(entry, place)) {
      cell->valued = true;
      /* An erased cell reads as NULL, but does not explain a live NULL. */
      cell->differs =
          !value_same(call, cursor_value(entry, place), replay_value(replay, live, i)) ||
          (replay->has_lost_cells && cursor_has_lost(call, entry, place));
    }
    cell->pending |= cursor_changes(entry, place);
    if (cell->pending && entry->is_head) cell->changed_at = entry->seq;
    searching |= !cell->changed_at;
  }
  return searching;
}

/* The history under such a row's key may be another row's, so it explains nothing. */
static bool may_have_moved(const Replay *replay, sqlite3_stmt *live) {
  return replay->first_moved < INT64_MAX && sqlite3_column_type(live, 0) == SQLITE_INTEGER &&
         sqlite3_column_int64(live, 0) >= replay->first_moved;
}

static void replay_row(Call *call, Replay *replay, sqlite3_stmt *live) {
  int count = replay->tracking->table->column_count;
  for (int i = 0; i < count; i++) {
    replay->cells[i] = (Cell){.live_column = replay->cells[i].live_column};
  }
  replay->alive = false;

  Cursor *entry = &replay->cursor;
  cursor_seek(call, entry, sqlite3_column_value(live, 0), INT64_MAX);
  bool moved = may_have_moved(replay, live);
  while (!moved && cursor_step(call, entry) && !op_ends_row(entry->op) && entry->seq > 0) {
    replay->alive |= op_holds_row(entry->op);
    bool searching = replay_entry(call, replay, live);
    if (!entry->is_head) continue;
    if (op_starts_row(entry->op) || (!searching && (replay->alive || replay->only >= 0))) break;
    if (entry->arrives) cursor_follow_back(call, entry);
    if (cursor_should_skip(entry)) skip_to_wanted(call, replay);
  }
  sqlite3_reset(entry->entries);

  for (int i = 0; i < count; i++) {
    Cell *cell = &replay->cells[i];
    if (!cell->live_column || cell->valued) continue;
    cell->differs =
        !cell->never_set || sqlite3_value_type(replay_value(replay, live, i)) != SQLITE_NULL;
  }
}

bool replay_next(Call *call, Replay *replay, sqlite3_stmt *live) {
  if (!query_row(call, live)) return false;
  if (replay->spills) {
    sqlite3_value_free(replay->spilled);
    replay->spilled = sqlite3_value_dup(sqlite3_column_value(live, 0));
    if (!replay->spilled) call_out_of_memory(call);
    if (!query_row(call, live)) return false;
  }
  replay_row(call, replay, live);
  return call_ok(call);
}

bool replay_agrees(const Replay *replay) {
  for (int i = 0; i < replay->tracking->table->column_count; i++) {
    if (replay->cells[i].differs) return false;
  }
  return replay->alive;
}
