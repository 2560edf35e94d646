#include "undo/plan.h"

#include <stdlib.h>

#include "capture/describe.h"
#include "undo/later.h"
#include "undo/trigger_text.h"

/* Fails the call with the `remedy`, or if that is NULL, lists the problem. */
static void refuse_or_list(Call *call, Plan *plan, const char *table, sqlite3_value *key,
                           const char *problem, const char *remedy) {
  if (remedy) {
    call_fail(call, SQLITE_CONSTRAINT, "row %!.200s of \"%s\" %s, so nothing was undone; %s",
              value_quoted(call, key), table, problem, remedy);
  }
  json_list_add_json(call, plan->conflicts,
                     query_text(call, SQL(conflict_json), "tvt", table, key, problem));
}

static const char *suggest(Call *call, const Plan *plan, const char *options) {
  return call_printf(call, "%s the option %s", plan->remedy, options);
}

static const char *suggest_choice(Call *call, const Plan *plan) {
  return suggest(call, plan, "\"skip_conflicts\" or \"force\"");
}

/* Skipping what a later turn overwrote is a trap: undoing that turn afterwards brings back the
 * value that this one wrote. */
void plan_conflict(Call *call, Plan *plan, Row *row, const char *problem, sqlite3_int64 seq) {
  const char *remedy = NULL;
  if (plan->on_conflict == ON_CONFLICT_REFUSE) {
    const char *turn =
        query_text(call, SQL(later_turn), "ii", seq, plan->steps[plan->step_count - 1].seq);
    remedy = turn ? call_printf(call, "first undo the later turn \"%s\"", turn)
                  : suggest_choice(call, plan);
  }
  row->in_conflict = true;
  if (!matches_find(plan->overwrites, seq))
    refuse_or_list(call, plan, row->table->tracking->table->name, row->key, problem, remedy);
}

void plan_overwrite(Call *call, Plan *plan, const Step *step) {
  const char *verb = step->op == OP_INSERT   ? "inserted"
                     : op_ends_row(step->op) ? "deleted"
                                             : "changed";
  matches_add(call, &plan->overwrites, (Match){step->seq, step->table->id, step->op});
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *key = query(call, SQL(entry_key), "i", step->seq);
  if (query_row(call, key)) {
    refuse_or_list(call, plan, step->table->tracking->table->name, sqlite3_column_value(key, 0),
                   call_printf(call, "was %s %s", verb, by_whom(call, step->seq)),
                   plan->on_conflict == ON_CONFLICT_REFUSE ? suggest_choice(call, plan) : NULL);
  }
  call_unwind(call, mark);
}

void plan_obstacle(Call *call, Plan *plan, Row *row, const char *problem) {
  row->in_conflict = true;
  refuse_or_list(call, plan, row->table->tracking->table->name, row->key, problem,
                 plan->on_conflict == ON_CONFLICT_SKIP
                     ? NULL
                     : suggest(call, plan, "\"skip_conflicts\" to undo the rest"));
}

void plan_side_effect(Call *call, Plan *plan, const char *table, sqlite3_value *key,
                      const char *problem) {
  refuse_or_list(call, plan, table, key, problem,
                 plan->dry_run || plan->on_conflict == ON_CONFLICT_FORCE
                     ? NULL
                     : suggest(call, plan, "\"force\" or \"ignore\""));
}

void plan_trespass(Call *call, Plan *plan, const char *table, sqlite3_value *key, bool deleted) {
  refuse_or_list(call, plan, table, key,
                 call_printf(call, "would be %s, though its table is tracked with \"undo\":false",
                             deleted ? "deleted" : "changed"),
                 plan->dry_run ? NULL
                 : deleted     ? "delete the row yourself first"
                               : suggest(call, plan, "\"ignore\" for what a trigger sets"));
}

const char *by_whom(Call *call, sqlite3_int64 seq) {
  return call_printf(call, "by %s in change %lld", query_text(call, SQL(change_author), "i", seq),
                     seq);
}

int plan_column(const UndoTable *table, const char *name) {
  const Table *shape = table->tracking->table;
  int index = table_column_index(shape, name);
  return index >= 0 && !shape->columns[index].generated ? index : -1;
}

bool column_is_stamped(const UndoTable *table, int index) {
  return names_have(table->stamped, table->tracking->table->columns[index].name);
}

const Step *first_insert_or_delete(const Row *row) {
  const Step *step = row->first;
  while (step && step->op != OP_INSERT && !op_ends_row(step->op)) step = step->later;
  return step;
}

bool cell_belongs_to_others(const Row *row, int index) {
  const RowCell *cell = &row->cells[index];
  return row->skipped || cell->set_by_others || cell->reverse_after || cell->masked;
}

static void forget_undo_writes(Row *row) {
  for (int i = 0; row->cells && i < row->table->tracking->table->column_count; i++) {
    RowCell *cell = &row->cells[i];
    sqlite3_value_free(cell->stood);
    *cell = (RowCell){.reverse_after = cell->reverse_after, .set_by_others = cell->set_by_others};
  }
}

static void free_row(void *resource) {
  Row *row = resource;
  forget_undo_writes(row);
  sqlite3_value_free(row->key);
  sqlite3_value_free(row->planned_key);
}

static void free_fates(void *plan) {
  fates_forget(plan);
}

bool change_found_row(Call *call, sqlite3_int64 table_id, sqlite3_int64 seq) {
  return query_int(call, SQL(had_row_before), "ii", table_id, seq);
}

bool row_next_change(Call *call, Row *row, Change *change) {
  Cleanup *mark = call->cleanups;
  Cursor cursor = cursor_open(call, row->table->id, FORWARD);
  cursor_seek(call, &cursor, row->key, row->key_seq);
  /* While the row is gone, others may move onto its key. Until they have all left again, what
   * happens under the key happens to them. */
  int others = 0;
  bool found = false;
  while (!found && cursor_step(call, &cursor)) {
    if (cursor.arrives && cursor.op != OP_VACATE) {
      others++;
    } else if (others > 0) {
      others -= cursor.op == OP_VACATE && cursor_change(call, &cursor, change);
    } else {
      found = row->alive || op_holds_row(cursor.op); /* see change_found_row() */
    }
  }
  bool known = found && cursor_change(call, &cursor, change);
  row->displaced = others > 0 || found != known;
  if (known) {
    row->key_seq = cursor.seq;
    row->alive = !op_ends_row(change->op);
    value_keep(call, &row->key, change->key);
    change->key = row->key;
  }
  call_unwind(call, mark);
  return known && call_ok(call);
}

static void read_triggers(Call *call, UndoTable *table) {
  const char *name = table->tracking->table->name;
  table->triggers = query_names(call, SQL(triggers_of_app), "t", name);
  for (const Name *trigger = table->triggers.first; trigger; trigger = trigger->next) {
    Names columns = {0};
    trigger_assignments(call, trigger->text, name, &columns);
    for (const Name *column = columns.first; column; column = column->next) {
      if (trigger_stamps(trigger->text, name, column->text))
        names_add(call, &table->stamped, column->text);
    }
  }
}

/* Whether no undo may touch the table. If so, the plan notes its name. */
static bool spare_table(Call *call, Plan *plan, sqlite3_int64 id) {
  Cleanup *mark = call->cleanups;
  const char *name = query_text(call, SQL(spared_table), "i", id);
  if (name && !names_have(plan->spared, name)) {
    names_add(call, &plan->spared, name);
  } else {
    call_unwind(call, mark);
  }
  return name != NULL;
}

/* NULL for a table that is spared, and on failure. */
static UndoTable *find_table(Call *call, Plan *plan, sqlite3_int64 id) {
  UndoTable *table = plan->tables;
  while (table && table->id != id) table = table->next;
  if (table || spare_table(call, plan, id)) return table;

  const char *known_as = query_text(call, SQL(name_of_table), "i", id);
  const char *name = registry_live_name(call, known_as);
  if (!name)
    call_error(call, "table \"%s\" is gone, so its changes cannot be undone; restore it", known_as);
  Tracking *tracking = registry_open(call, name);
  table = call_alloc(call, sizeof *table);
  if (!table || !tracking) return NULL;
  if (!tracking->tracked || registry_unplaced_column(tracking) ||
      registry_lost_place(tracking, TREATMENTS)) {
    call_error(call,
               "history is behind table \"%s\", so its changes cannot be undone; run "
               "SELECT behalf_repair() first",
               name);
  }
  describe_rows(call, tracking); /* for what it refuses */
  *table = (UndoTable){.id = id, .tracking = tracking, .next = plan->tables};
  read_triggers(call, table);
  plan->tables = table;
  return table;
}

void plan_load(Call *call, Plan *plan, Matches changes) {
  call_defer(call, free_fates, plan);
  plan->columns = changes.columns;
  plan->steps = call_alloc(call, (size_t)changes.count * sizeof(Step));
  for (int i = 0; i < changes.count && call_ok(call); i++) {
    Match change = changes.all[i];
    UndoTable *table = find_table(call, plan, change.table_id);
    if (!table) continue;
    plan->steps[plan->step_count++] = (Step){.seq = change.seq, .op = change.op, .table = table};
    if (change.op == OP_BASELINE) {
      call_error(call, "change %lld is a baseline, which nobody made; delete the row instead",
                 change.seq);
    }
  }
}

bool plan_covers(const Plan *plan, const char *column) {
  return !names_have(plan->ignored, column) &&
         (!plan->columns.first || names_have(plan->columns, column));
}

static int compare_to_step(const void *seq, const void *step) {
  sqlite3_int64 a = *(const sqlite3_int64 *)seq, b = ((const Step *)step)->seq;
  return (a > b) - (a < b);
}

Step *plan_step(const Plan *plan, sqlite3_int64 seq) {
  return bsearch(&seq, plan->steps, (size_t)plan->step_count, sizeof(Step), compare_to_step);
}

Row *plan_add_row(Call *call, Plan *plan, const Step *step) {
  size_t count = (size_t)step->table->tracking->table->column_count;
  RowCell *cells = call_alloc(call, count * sizeof *cells);
  Row *row = call_alloc(call, sizeof *row);
  if (!row || !call_defer(call, free_row, row)) return NULL;
  *row = (Row){.table = step->table,
               .cells = cells,
               .key_seq = step->seq - 1,
               .alive = step->op != OP_INSERT,
               .next = plan->rows};
  plan->rows = row;
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *key = query(call, SQL(entry_key), "i", step->seq);
  if (query_row(call, key)) value_keep(call, &row->key, sqlite3_column_value(key, 0));
  call_unwind(call, mark);
  return call_ok(call) ? row : NULL;
}

void plan_rewind(Call *call, Plan *plan) {
  for (Row *row = plan->rows; row; row = row->next) {
    value_keep(call, &row->key, row->planned_key);
    row->key_seq = row->planned_seq;
    row->alive = row->planned_alive;
    forget_undo_writes(row);
  }
}
