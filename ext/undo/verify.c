/* An undo's two looks beyond its plan: at the live rows before it, and at the log after it. */
#include "capture/describe.h"
#include "capture/replay.h"
#include "scope/events.h"
#include "undo/stages.h"

static bool is_as_recorded(const Replay *replay) {
  for (int i = 0; i < replay->tracking->table->column_count; i++) {
    if (replay->cells[i].differs) return false;
  }
  return replay->alive;
}

void verify_rows(Call *call, const Plan *plan) {
  for (const UndoTable *table = plan->tables; table; table = table->next) {
    Cleanup *mark = call->cleanups;
    Fields *description = describe(call, table->tracking);
    Replay *replay = replay_new(call, table->tracking, description);
    sqlite3_stmt *live = query_for(call, SQL(live_row), description);
    for (const Row *row = plan->rows; row && call_ok(call); row = row->next) {
      if (row->table != table || row->skipped || row->displaced) continue;
      query_bind(call, live, "v", row->key);
      if (replay_next(call, replay, live) ? is_as_recorded(replay) : !row->alive) continue;
      call_error(
          call,
          "row %!.200s of \"%s\" is not as history has it, so nothing was undone; see behalf_check",
          value_quoted(call, row->key), table->tracking->table->name);
    }
    call_unwind(call, mark);
  }
}

/* Whether the update `seq` destroyed a value that is not the target's. `row` is NULL for a row
 * outside the plan, where every cell counts. In a row of the plan, only a cell that another writer
 * set does. */
static bool does_harm(Call *call, const Plan *plan, const Row *row, sqlite3_int64 seq) {
  Cleanup *mark = call->cleanups;
  bool harm = false;
  sqlite3_stmt *cells = query(call, SQL(cells_of_change), "i", seq);
  while (!harm && query_row(call, cells)) {
    const char *name = query_column(call, cells, CELL_COLUMN);
    int index = row ? plan_column(row->table, name) : 0;
    harm = !names_have(plan->ignored, name) && (!row || (index >= 0 && row->set_by_others[index]));
  }
  call_unwind(call, mark);
  return harm;
}

/* Where the undo has deleted a row whose table erases it, its changes are now under an alias. */
static void follow_erased_key(Call *call, Row *row) {
  if (!row->table->tracking->erase_deleted) return;
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *alias = query(call, SQL(alias_at_entry), "i", row->key_seq);
  if (query_row(call, alias)) value_keep(call, &row->key, sqlite3_column_value(alias, 0));
  call_unwind(call, mark);
}

void verify_side_effects(Call *call, Plan *plan, sqlite3_int64 before, bool dry_run) {
  enum { SEQ, OP, TABLE, KEY };
  sqlite3_int64 count = newest_seq(call) - before;
  /* For each entry that the undo caused, the row of the plan that it changed, if any. */
  const Row **owners =
      (const Row **)call_alloc(call, (size_t)(count > 0 ? count : 0) * sizeof(Row *));
  plan_rewind(call, plan);
  for (Row *row = plan->rows; owners && row; row = row->next) {
    follow_erased_key(call, row);
    for (Change change; row_next_change(call, row, &change);) {
      if (change.seq > before && change.seq <= before + count)
        owners[change.seq - before - 1] = row;
    }
  }

  sqlite3_stmt *changes = query(call, SQL(changes_to_older_rows), "i", before);
  while (owners && query_row(call, changes)) {
    sqlite3_int64 seq = sqlite3_column_int64(changes, SEQ);
    const Row *row = owners[seq - before - 1];
    bool deleted = op_ends_row((Op)sqlite3_column_int(changes, OP));
    if (deleted ? row != NULL : !does_harm(call, plan, row, seq)) continue;

    const char *table = query_column(call, changes, TABLE);
    sqlite3_value *key = sqlite3_column_value(changes, KEY);
    const char *problem = call_printf(call, "would be %s by a trigger that the undo fires",
                                      deleted ? "deleted" : "changed");
    if (dry_run) {
      json_list_add_json(call, plan->conflicts,
                         query_text(call, SQL(conflict_json), "tvt", table, key, problem));
    } else {
      call_fail(
          call, SQLITE_CONSTRAINT,
          "row %!.200s of \"%s\" %s, so nothing was undone; %s the option \"force\" or \"ignore\"",
          value_quoted(call, key), table, problem, plan->remedy);
    }
  }
  sqlite3_reset(changes);
}
