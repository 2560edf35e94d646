#include "capture/capture.h"

#include "capture/describe.h"
#include "capture/hidden.h"
#include "capture/rowids.h"
#include "capture/witness.h"
#include "schema/objects.h"
#include "scope/events.h"
#include "scope/stack.h"

Names capture_trigger_names(Call *call, sqlite3_int64 table_id) {
  return query_names(call, SQL(capture_trigger_names), "i", table_id);
}

static void drop_triggers(Call *call, sqlite3_int64 table_id) {
  for (const Name *name = capture_trigger_names(call, table_id).first; name; name = name->next) {
    object_drop(call, "trigger", name->text);
  }
  query_run(call, SQL(forget_notes), "i", table_id);
}

/* A tracked table that was renamed to another's name still has the triggers that log it under its
 * old id. */
static void drop_inherited_triggers(Call *call, const Table *table) {
  Names triggers = query_names(call, SQL(capture_triggers_on), "t", table->name);
  for (const Name *name = triggers.first; name; name = name->next) {
    object_drop(call, "trigger", name->text);
  }
}

static bool is_registered_as_is(const Tracking *tracking) {
  return tracking->tracked && tracking->registered_name &&
         strcmp(tracking->registered_name, tracking->table->name) == 0 &&
         !registry_unplaced_column(tracking) && !registry_lost_place(tracking, TREATMENTS);
}

bool capture_is_behind(Call *call, const Tracking *tracking) {
  return call_ok(call) && tracking->tracked &&
         (!is_registered_as_is(tracking) ||
          witness_table_id(call, tracking->table->name) != tracking->id);
}

static bool has_its_triggers(Call *call, const Tracking *tracking, const Fields *description) {
  const Object *triggers = objects_inspect(call, SQL(capture_triggers), description);
  return objects_intact(triggers) &&
         objects_cover(triggers, capture_trigger_names(call, tracking->id));
}

bool capture_is_current(Call *call, const Tracking *tracking) {
  return call_ok(call) && is_registered_as_is(tracking) && !rowids_in_doubt(call, tracking) &&
         has_its_triggers(call, tracking, describe(call, tracking));
}

Outcome capture_start(Call *call, Tracking *tracking, bool thorough) {
  Outcome outcome = {0};
  if (!call_ok(call)) return outcome;
  Cleanup *mark = call->cleanups;
  bool mended = tracking->erase_deleted && deleted_rows_install(call);
  Fields *description = describe(call, tracking);
  outcome.changed =
      !is_registered_as_is(tracking) || !has_its_triggers(call, tracking, description);
  bool all_blank = outcome.changed && tracking->id && reconcile_blanks(call, tracking);
  bool still_level = tracking->only_grew && all_blank && !registry_lost_place(tracking, TREATMENTS);
  bool compare = (outcome.changed && !still_level) || thorough || rowids_in_doubt(call, tracking);

  scopes_begin_upkeep(call);
  sqlite3_int64 before = newest_seq(call);
  if (compare && tracking->id) outcome.rows = reconcile_vanished(call, tracking, description);
  if (outcome.changed) {
    if (tracking->id) drop_triggers(call, tracking->id);
    registry_save(call, tracking);
    description = describe(call, tracking);
    drop_inherited_triggers(call, tracking->table);
    for (const Object *trigger = objects_render(call, SQL(capture_triggers), description); trigger;
         trigger = trigger->next) {
      object_create(call, trigger);
    }
    if (pieces_have(call, PIECE(grants))) call->conn->catalog->refresh_grants(call);
  }
  hidden_unmark(call, tracking);
  rowids_keep(call, tracking);
  if (tracking->erase_deleted && compare)
    deleted_rows_erase(call, tracking->id, before, outcome.changed);
  outcome.changed |= mended;
  if (compare) outcome.rows += reconcile_live(call, tracking, description);
  call_unwind(call, mark);
  return outcome;
}

void capture_stop(Call *call, sqlite3_int64 table_id) {
  Cleanup *mark = call->cleanups;
  const char *name = query_text(call, SQL(name_of_table), "i", table_id);
  hidden_mark(call, table_id, registry_live_name(call, name));
  drop_triggers(call, table_id);
  scopes_begin_upkeep(call);
  query_run(call, SQL(mark_untracked), "i", table_id);
  call_unwind(call, mark);
}
