#include "undo/reverse.h"

#include "scope/events.h"

/* Whether the target deleted the row before this insert. */
static bool is_reinsertion(const Step *insert) {
  for (const Step *step = insert->earlier; step; step = step->earlier) {
    if (op_ends_row(step->op)) return true;
  }
  return false;
}

/* The one value that a template gives for the step's seq, or NULL if it gives no row. */
static sqlite3_value *value_of_change(Call *call, Sql name, const Step *step) {
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *stmt = query(call, name, "i", step->seq);
  bool found = query_row(call, stmt);
  sqlite3_value *value = found ? sqlite3_value_dup(sqlite3_column_value(stmt, 0)) : NULL;
  call_unwind(call, mark);
  return found ? call_own_value(call, value) : NULL;
}

/* Adds to `values` the step's old values that are to be put back, where it has none yet. A row that
 * is to be inserted needs the `whole` of them. */
static void add_old_values(Call *call, const Attempt *attempt, const Step *step, Values values,
                           bool whole) {
  const Row *row = step->row;
  const Table *table = row->table->tracking->table;
  if (step->op == OP_INSERT) return;

  sqlite3_stmt *cells = attempt->cells;
  query_bind(call, cells, "i", step->seq);
  while (query_row(call, cells)) {
    int index = plan_column(row->table, query_column(call, cells, CELL_COLUMN));
    if (index < 0 || values[index] || sqlite3_column_int(cells, CELL_MASKED)) continue;
    bool covered = plan_covers(attempt->plan, table->columns[index].name);
    if (whole || (covered && step->seq > row->cells[index].reverse_after)) {
      values[index] = call_copy_value(call, sqlite3_column_value(cells, CELL_OLD));
    }
  }

  /* Without a primary key, the rowid is the key, and is no cell. It is also part of a key that
   * holds NULL. */
  if (step->op == OP_UPDATE || attempt->plan->columns.first || values[table->column_count]) return;
  if (table->key.term_count == 0) {
    values[table->column_count] = value_of_change(call, SQL(entry_key), step);
  } else if (step->op == OP_REWRITE && table->rowid_is_apart) {
    values[table->column_count] = value_of_change(call, SQL(rowid_before_move), step);
  }
}

static void note_replaced_values(Call *call, const Attempt *attempt, Row *row, sqlite3_int64 seq) {
  sqlite3_stmt *cells = attempt->cells;
  query_bind(call, cells, "i", seq);
  while (query_row(call, cells)) {
    const char *name = query_column(call, cells, CELL_COLUMN);
    int index = plan_column(row->table, name);
    if (index < 0 || row->cells[index].stood || names_have(attempt->plan->ignored, name)) continue;
    value_keep(call, &row->cells[index].stood, sqlite3_column_value(cells, CELL_OLD));
    row->cells[index].masked = sqlite3_column_int(cells, CELL_MASKED) != 0;
  }
}

void row_catch_up(Call *call, const Attempt *attempt, Row *row) {
  for (Change change; row_next_change(call, row, &change);) {
    if (!op_starts_row(change.op) && !op_ends_row(change.op))
      note_replaced_values(call, attempt, row, change.seq);
  }
}

/* A delete has a cell for each column that was being recorded. Without one, the row would come back
 * with a default in the place of its value. */
static void require_whole_row(Call *call, const Step *step, Values values) {
  const Tracking *tracking = step->table->tracking;
  for (int i = 0; i < tracking->table->column_count && call_ok(call); i++) {
    const Column *column = &tracking->table->columns[i];
    const Place *place = &tracking->places[i];
    if (values[i] || column->generated || place->treatment != TREAT_RECORD ||
        place->since >= step->seq)
      continue;
    call_fail(call, SQLITE_CORRUPT,
              "change %lld deletes a row of \"%s\" but lacks its cell \"%s\"; the file is damaged, "
              "so restore it from a backup",
              step->seq, tracking->table->name, column->name);
  }
}

static const char *insert_again(Call *call, const Attempt *attempt, const Step *step,
                                Values values) {
  Row *row = step->row,
      as_it_was = {.table = row->table, .key = value_of_change(call, SQL(entry_key), step)};
  add_old_values(call, attempt, step, values, true);
  require_whole_row(call, step, values);
  const char *problem = row_insert(call, &as_it_was, values);
  if (problem || !call_ok(call)) return problem;
  value_keep(call, &row->key, as_it_was.key);
  row->key_seq = newest_seq(call);
  row->alive = true;
  return NULL;
}

/* Whether deleting that row is the next thing that the plan does to it. */
static bool is_due_for_deletion(Call *call, const Plan *plan, sqlite3_int64 table_id,
                                sqlite3_value *key) {
  Cleanup *mark = call->cleanups;
  Cursor cursor = cursor_open(call, table_id, FORWARD);
  cursor_seek(call, &cursor, key, plan->steps[0].seq - 1);
  bool due = false;
  while (!due && cursor_step(call, &cursor)) {
    const Step *step = op_starts_row(cursor.op) ? plan_step(plan, cursor.seq) : NULL;
    due = step && step->row && !step->row->skipped && !step->done &&
          (!step->later || step->later->done) && value_same(call, step->row->key, key);
  }
  call_unwind(call, mark);
  return due;
}

/* A row that referred to this key before the step does not depend on the step. It counts all the
 * same where foreign keys are on and the step deletes, because the delete would cascade to it. */
Child blocking_child(Call *call, const Plan *plan, const Step *step, Values values,
                     Blockers blockers) {
  if (blockers == NO_CHILDREN || op_ends_row(step->op)) return (Child){0};
  bool deleting = step->op == OP_INSERT;
  ChildSearch search = {.since = deleting && plan->foreign_keys ? 0 : step->seq,
                        .values = deleting ? NULL : values,
                        .excuses = blockers == CHILDREN_THAT_STAY ? is_due_for_deletion : NULL,
                        .plan = plan};
  return row_find_child(call, step->row, &search);
}

const char *child_problem(Call *call, Child child) {
  if (!child.table) return NULL;
  const char *problem = call_printf(call, "is pointed to by a row of \"%s\"", child.table);
  return child.seq ? call_printf(call, "%s written %s", problem, by_whom(call, child.seq))
                   : problem;
}

const char *reverse_step(Call *call, Attempt *attempt, const Step *step, Values values,
                         Blockers blockers) {
  Row *row = step->row;
  if (step->op == OP_INSERT) {
    if (row->displaced) return NULL;
    const char *problem =
        child_problem(call, blocking_child(call, attempt->plan, step, values, blockers));
    if (is_reinsertion(step) && (!attempt->deletes_reinserted || problem)) {
      attempt->kept_reinserted = true;
      return NULL;
    }
    return problem ? problem : row_delete(call, row);
  }

  bool deleted = op_ends_row(step->op);
  if (row->displaced || (deleted && !row_exists(call, row))) {
    return deleted ? insert_again(call, attempt, step, values) : NULL;
  }
  add_old_values(call, attempt, step, values, false);
  const char *problem =
      child_problem(call, blocking_child(call, attempt->plan, step, values, blockers));
  if (!problem) return row_update(call, row, values);
  return row_differs(call, row, values) ? problem : NULL;
}

bool row_is_to_exist(const Row *row) {
  const Step *step = row->skipped ? NULL : first_insert_or_delete(row);
  return step ? step->op != OP_INSERT : row->planned_alive;
}

Values final_values(Call *call, const Attempt *attempt, Row *row) {
  if (row->skipped || !row_is_to_exist(row)) return NULL;
  row_catch_up(call, attempt, row);
  if (row->displaced) return NULL;
  Values values = values_new(call, row->table);
  for (const Step *step = row->first; values && step; step = step->later) {
    add_old_values(call, attempt, step, values, false);
  }
  return values;
}
