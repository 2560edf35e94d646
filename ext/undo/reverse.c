#include "undo/reverse.h"

#include "scope/events.h"

/* Whether the step's insert or delete is to be reversed, and not only its values. */
static bool reverses_existence(const Step *step) {
  return step->seq > step->row->reverse_row_after;
}

/* Whether the target deleted the row before this insert, and the undo will put it back. */
static bool is_reinsertion(const Step *insert) {
  for (const Step *step = insert->earlier; step; step = step->earlier) {
    if (op_ends_row(step->op)) return reverses_existence(step);
  }
  return false;
}

static sqlite3_value *key_before(Call *call, const Step *step) {
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *stmt = query(call, SQL(entry_key), "i", step->seq);
  sqlite3_value *key =
      query_row(call, stmt) ? sqlite3_value_dup(sqlite3_column_value(stmt, 0)) : NULL;
  call_unwind(call, mark);
  return call_own_value(call, key);
}

/* Adds to `values` the step's old values that are to be put back, where it has none yet. A row that
 * is to be inserted needs the `whole` of them. */
static void add_old_values(Call *call, const Attempt *attempt, const Step *step, Values values,
                           bool whole) {
  const Row *row = step->row;
  const Table *table = row->table->tracking->table;
  if (step->op == OP_INSERT || (op_ends_row(step->op) && !reverses_existence(step))) return;

  sqlite3_stmt *cells = attempt->cells;
  query_bind(call, cells, "i", step->seq);
  while (query_row(call, cells)) {
    int index = plan_column(row->table, query_column(call, cells, CELL_COLUMN));
    if (index < 0 || values[index] || sqlite3_column_int(cells, CELL_MASKED)) continue;
    bool ignored = names_have(attempt->plan->ignored, table->columns[index].name);
    if (whole || (!ignored && step->seq > row->reverse_cell_after[index])) {
      values[index] = call_copy_value(call, sqlite3_column_value(cells, CELL_OLD));
    }
  }

  /* Without a primary key, the rowid is the key, and is no cell. */
  if (table->key.term_count > 0 || step->op == OP_UPDATE || values[table->column_count]) return;
  values[table->column_count] = key_before(call, step);
}

void row_catch_up(Call *call, Row *row) {
  for (Change change; row_next_change(call, row, &change);) continue;
}

static const char *insert_again(Call *call, const Attempt *attempt, const Step *step,
                                Values values) {
  Row *row = step->row, as_it_was = {.table = row->table, .key = key_before(call, step)};
  add_old_values(call, attempt, step, values, true);
  const char *problem = row_insert(call, &as_it_was, values);
  if (problem || !call_ok(call)) return problem;
  value_keep(call, &row->key, as_it_was.key);
  row->key_seq = newest_seq(call);
  return NULL;
}

/* Whether deleting that row is the next thing that the plan does to it. */
static bool is_due_for_deletion(Call *call, const Plan *plan, sqlite3_int64 table_id,
                                sqlite3_value *key) {
  for (const Row *row = plan->rows; row; row = row->next) {
    if (row->table->id != table_id || row->skipped || !value_same(call, row->key, key)) continue;
    const Step *step = row->last;
    while (step && step->done) step = step->earlier;
    if (step && step->op == OP_INSERT && reverses_existence(step)) return true;
  }
  return false;
}

/* A row that referred to this key before the step does not depend on the step. It counts all the
 * same where foreign keys are on and the step deletes, because the delete would cascade to it. */
const char *blocking_child(Call *call, const Plan *plan, const Step *step, Values values,
                           Blockers blockers) {
  if (blockers == NO_CHILDREN || op_ends_row(step->op)) return NULL;
  bool deleting = step->op == OP_INSERT;
  ChildSearch search = {.since = deleting && plan->foreign_keys ? 0 : step->seq,
                        .values = deleting ? NULL : values,
                        .excuses = blockers == CHILDREN_THAT_STAY ? is_due_for_deletion : NULL,
                        .plan = plan};
  Child child = row_find_child(call, step->row, &search);
  if (!child.table) return NULL;
  const char *problem = call_printf(call, "is pointed to by a row of \"%s\"", child.table);
  return child.seq ? call_printf(call, "%s written %s", problem, by_whom(call, child.seq))
                   : problem;
}

const char *reverse_step(Call *call, Attempt *attempt, const Step *step, Values values,
                         Blockers blockers) {
  Row *row = step->row;
  if (step->op == OP_INSERT) {
    if (!reverses_existence(step) || row->displaced) return NULL;
    const char *problem = blocking_child(call, attempt->plan, step, values, blockers);
    if (is_reinsertion(step) && (!attempt->deletes_reinserted || problem)) {
      attempt->kept_reinserted = true;
      return NULL;
    }
    return problem ? problem : row_delete(call, row);
  }

  bool deleted = op_ends_row(step->op);
  if (row->displaced || (deleted && !row_exists(call, row))) {
    return deleted && reverses_existence(step) ? insert_again(call, attempt, step, values) : NULL;
  }
  add_old_values(call, attempt, step, values, false);
  const char *problem = blocking_child(call, attempt->plan, step, values, blockers);
  if (!problem) return row_update(call, row, values);
  return row_differs(call, row, values) ? problem : NULL;
}

Values final_values(Call *call, const Attempt *attempt, Row *row) {
  if (row->skipped || !row->first) return NULL;
  row_catch_up(call, row);
  Values values = values_new(call, row->table);
  if (row->displaced || (row->first->op == OP_INSERT && reverses_existence(row->first)))
    return values;
  for (const Step *step = row->first; values && step; step = step->later) {
    add_old_values(call, attempt, step, values, false);
  }
  return values;
}
