#include "capture/capture.h"

#include "capture/describe.h"
#include "capture/log.h"
#include "capture/replay.h"
#include "capture/rowids.h"

/* A name that history has had before is never blank. Readers join a name's places, so they need a
 * change that ends the values of the earlier one. */
static bool is_blank(Call *call, const Tracking *tracking, int index) {
  const Column *column = &tracking->table->columns[index];
  if (!registry_is_new(tracking, index) || column->key_position > 0) return false;
  if (tracking->only_grew && !column->initial) return true;
  Fields *fields = fields_new(call);
  field_identifier(call, fields, FIELD(table), tracking->table->name);
  field_identifier(call, fields, FIELD(name), column->name);
  return !query_text_for(call, SQL(column_has_value), fields);
}

bool reconcile_blanks(Call *call, Tracking *tracking) {
  bool all = true;
  for (int i = 0; i < tracking->table->column_count; i++) {
    if (!registry_is_logged(tracking, i) || registry_is_placed(tracking, i)) continue;
    tracking->places[i].blank = is_blank(call, tracking, i);
    all &= tracking->places[i].blank;
  }
  return all;
}

static bool needs_logging(const Replay *replay, int index) {
  const Place *place = &replay->tracking->places[index];
  return registry_is_logged(replay->tracking, index) &&
         (!replay->alive || replay->cells[index].differs || (!place->open && !place->blank));
}

/* Appends one part of the row's change. The log drops a later part that has no cell in it. */
static void log_part(Call *call, const Replay *replay, sqlite3_stmt *live, sqlite3_stmt *append,
                     int part) {
  enum { MASK_PARAMETER = 5 }; /* slot 1 is next */
  const Tracking *tracking = replay->tracking;
  sqlite3_clear_bindings(append);
  query_bind(call, append, "ivbb", tracking->id, sqlite3_column_value(live, 0),
             replay->alive ? OP_UPDATE : OP_BASELINE, part);
  sqlite3_int64 mask = 0;
  for (int i = 0; i < tracking->table->column_count; i++) {
    const Place *place = &tracking->places[i];
    if (place->part != part || !needs_logging(replay, i)) continue;
    mask |= (sqlite3_int64)1 << place->slot;
    sqlite3_value *value = replay_value(replay, live, i);
    if (value && place->slot != KEY_SLOT) {
      query_bind_value(call, append, MASK_PARAMETER + place->slot, value);
    }
  }
  call_check(call, sqlite3_bind_int64(append, MASK_PARAMETER, replay->alive ? mask : -1));
  query_row(call, append);
}

sqlite3_int64 reconcile_vanished(Call *call, const Tracking *tracking, const Fields *description) {
  sqlite3_int64 first_moved = rowids_first_moved(call, tracking, description);
  sqlite3_stmt *log = query_for(call, SQL(log_vanished_rows), description);
  query_bind(call, log, "i", first_moved);
  query_row(call, log);
  return sqlite3_changes64(call->db);
}

sqlite3_int64 reconcile_live(Call *call, const Tracking *tracking, Fields *description) {
  Cleanup *mark = call->cleanups;
  sqlite3_int64 logged = 0;
  Replay *replay = replay_new(call, tracking, description);
  sqlite3_stmt *append = query(call, SQL(append_entry), "");
  sqlite3_stmt *live = query_for(call, SQL(live_rows), description);
  int last_part = describe_last_part(tracking);
  while (replay_next(call, replay, live)) {
    bool behind = !replay->alive;
    for (int i = 0; !behind && i < tracking->table->column_count; i++) {
      behind = needs_logging(replay, i);
    }
    for (int part = 0; behind && part <= last_part; part++) {
      log_part(call, replay, live, append, part);
    }
    logged += behind;
  }
  call_unwind(call, mark);
  return logged;
}
