/* Finds what the app's triggers changed or deleted during an undo that is not the undo's to put
 * back, and the counts that it would leave wrong. correct.c has an example. */
#include "scope/events.h"
#include "undo/stages.h"
#include "undo/trigger_text.h"

static void report_harm(Call *call, Plan *plan, const char *table, sqlite3_value *key,
                        bool deleted) {
  plan_side_effect(call, plan, table, key,
                   deleted ? "would be deleted by a trigger that the undo fires"
                           : "would be changed by a trigger that the undo fires");
}

static void check_row_of_plan(Call *call, const Attempt *attempt, Row *row) {
  const Table *table = row->table->tracking->table;
  row_catch_up(call, attempt, row);
  if (!row_is_to_exist(row)) return;
  Values restored = NULL, others = values_new(call, row->table);
  bool changed = false, any = false;
  for (int i = 0; others && i < table->column_count; i++) {
    const RowCell *cell = &row->cells[i];
    if (!cell->stood || !cell_belongs_to_others(row, i)) continue;
    if (!any) restored = final_values(call, attempt, row);
    any = true;
    if (restored && restored[i]) continue;
    others[i] = cell->stood;
    changed |= cell->masked;
  }
  bool deleted = row->displaced || !row_exists(call, row);
  if (deleted || changed || row_differs(call, row, others))
    report_harm(call, attempt->plan, table->name, row->key, deleted);
}

/* Where the undo has deleted a row whose table erases it, its changes are now under an alias. */
static void follow_erased_key(Call *call, Row *row) {
  if (!row->table->tracking->erase_deleted) return;
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *alias = query(call, SQL(alias_at_entry), "i", row->key_seq);
  if (query_row(call, alias)) value_keep(call, &row->key, sqlite3_column_value(alias, 0));
  call_unwind(call, mark);
}

/* For each of the `count` entries after the seq `before`, whether it changed a row of the plan. */
static const bool *entries_of_plan(Call *call, Plan *plan, sqlite3_int64 before,
                                   sqlite3_int64 count) {
  bool *of_plan = call_alloc(call, (size_t)count * sizeof *of_plan);
  plan_rewind(call, plan);
  for (Row *row = plan->rows; of_plan && row; row = row->next) {
    follow_erased_key(call, row);
    for (Change change; row_next_change(call, row, &change);) {
      if (change.seq > before && change.seq <= before + count)
        of_plan[change.seq - before - 1] = true;
    }
  }
  return of_plan;
}

static bool changes_only_ignored(Call *call, const Plan *plan, sqlite3_int64 seq) {
  bool ignored = true;
  sqlite3_stmt *cells = query(call, SQL(cells_of_change), "i", seq);
  while (ignored && query_row(call, cells))
    ignored = names_have(plan->ignored, query_column(call, cells, CELL_COLUMN));
  return ignored;
}

static void check_other_rows(Call *call, Plan *plan) {
  enum { SEQ, OP, TABLE, KEY, TABLE_ID, UNDOABLE, PREVIOUS };
  sqlite3_int64 before = plan->before, count = newest_seq(call) - before;
  if (count <= 0) return;
  const bool *of_plan = entries_of_plan(call, plan, before, count);
  /* The updates that found their row, and so spare the next change the search for it. */
  bool *kept_row = call_alloc(call, (size_t)count * sizeof *kept_row);
  sqlite3_stmt *changes = query(call, SQL(changes_to_older_rows), "i", before);
  while (query_row(call, changes)) {
    sqlite3_int64 seq = sqlite3_column_int64(changes, SEQ);
    sqlite3_int64 previous = sqlite3_column_int64(changes, PREVIOUS);
    if (of_plan[seq - before - 1]) continue;
    Cleanup *mark = call->cleanups;
    bool deleted = op_ends_row((Op)sqlite3_column_int(changes, OP));
    if ((deleted || !changes_only_ignored(call, plan, seq)) &&
        ((previous > before && kept_row[previous - before - 1]) ||
         change_found_row(call, sqlite3_column_int64(changes, TABLE_ID), seq))) {
      kept_row[seq - before - 1] = !deleted;
      const char *table = query_column(call, changes, TABLE);
      sqlite3_value *key = sqlite3_column_value(changes, KEY);
      if (sqlite3_column_int(changes, UNDOABLE)) {
        report_harm(call, plan, table, key, deleted);
      } else {
        plan_trespass(call, plan, table, key, deleted);
      }
    }
    call_unwind(call, mark);
  }
  sqlite3_reset(changes);
}

static bool has_skipped_conflict(const Plan *plan, const UndoTable *table) {
  const Row *row = plan->rows;
  while (row && !(row->table == table && row->skipped && row->in_conflict)) row = row->next;
  return row != NULL;
}

/* A count is right at an old value only if all that it counted since is undone. That is not so if
 * a row that it counts is skipped, nor if the count itself goes back only as far as another
 * writer's change. The log does not say which changes a trigger made, so this goes by the text of
 * the `triggers` on the table `source`, of which the undo `skips` a row or not. */
static void check_counts(Call *call, const Attempt *attempt, const UndoTable *table,
                         const char *source, Names triggers, bool skips) {
  Plan *plan = attempt->plan;
  const Table *shape = table->tracking->table;
  Names columns = {0};
  for (const Name *trigger = triggers.first; trigger; trigger = trigger->next)
    trigger_assignments(call, trigger->text, shape->name, &columns);

  for (Row *row = plan->rows; columns.first && row; row = row->next) {
    if (row->table != table || !(skips || row->in_conflict)) continue;
    Cleanup *mark = call->cleanups;
    Values values = final_values(call, attempt, row);
    for (const Name *name = columns.first; values && name; name = name->next) {
      int index = plan_column(table, name->text);
      if (index < 0 || !values[index] || !(skips || row->cells[index].reverse_after)) continue;
      plan_side_effect(
          call, plan, shape->name, row->key,
          call_printf(call, "has \"%s\" set by a trigger on \"%s\", where not all can be undone",
                      shape->columns[index].name, source));
      break;
    }
    call_unwind(call, mark);
  }
}

void side_effects_find(Call *call, const Attempt *attempt) {
  Plan *plan = attempt->plan;
  for (Row *row = plan->rows; row; row = row->next) {
    Cleanup *mark = call->cleanups;
    check_row_of_plan(call, attempt, row);
    call_unwind(call, mark);
  }
  for (const UndoTable *table = plan->tables; table; table = table->next) {
    for (const UndoTable *source = plan->tables; source; source = source->next) {
      if (source == table) continue;
      check_counts(call, attempt, table, source->tracking->table->name, source->triggers,
                   has_skipped_conflict(plan, source));
    }
  }
  for (const Name *source = plan->spared.first; source; source = source->next) {
    Names triggers =
        query_names(call, SQL(triggers_of_app), "t", registry_live_name(call, source->text));
    for (const UndoTable *table = plan->tables; table; table = table->next)
      check_counts(call, attempt, table, source->text, triggers, true);
  }
  check_other_rows(call, plan);
}
