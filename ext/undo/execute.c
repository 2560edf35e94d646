#include "undo/execute.h"

#include "base/query.h"
#include "base/value.h"
#include "capture/log.h"
#include "scope/events.h"
#include "undo/conflicts.h"
#include "undo/write.h"

/* The app's triggers fire for an undo as for any write, and may change what it has restored. It
 * puts that back this many times, which is not enough for a trigger that always sets updated_at. */
enum { SETTLING_PASSES = 2 };

typedef struct Run {
  Plan *plan;
  JsonList *done;
  int reversed;
  bool literal; /* a reborn row goes too, unless others point to it */
  bool kept;    /* a reborn row has stayed */
} Run;

/* Whether the step's insert or delete is reversed. */
static bool turns_over(const Step *step) {
  return step->seq > step->row->floor;
}

/* Between the target's delete of a row and its insert under the same key, the row stays, for the
 * sake of the rows that point to it. If that blocks another step, the run is made again, literally.
 */
static bool is_reborn(const Step *insert) {
  for (const Step *step = insert->earlier; step; step = step->earlier) {
    if (step->op < 0) return turns_over(step);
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

/* Adds to `values` the step's old values that are to be put back, where it has none yet; all of
 * them if the row is to be inserted. */
static void add_old_values(Call *call, const Step *step, Values values, bool whole) {
  enum { NAME, OLD, NEW, MASKED };
  const Row *row = step->row;
  const Table *table = row->table->tracking->table;
  if (step->op == OP_INSERT || (step->op < 0 && !turns_over(step))) return;

  sqlite3_stmt *cells = row->table->cells;
  query_bind(call, cells, "i", step->seq);
  while (query_row(call, cells)) {
    int index = plan_column(row->table, query_column(call, cells, NAME));
    if (index < 0 || values[index] || sqlite3_column_int(cells, MASKED)) continue;
    bool ignored = names_have(row->table->ignored, table->columns[index].name);
    if (whole || (!ignored && step->seq > row->floors[index])) {
      values[index] = call_copy_value(call, sqlite3_column_value(cells, OLD));
    }
  }
  /* Without a primary key, the rowid is the key, and is no cell. */
  if (table->key.term_count > 0 || step->op == OP_UPDATE || values[table->column_count]) return;
  values[table->column_count] = key_before(call, step);
}

/* Our own writes, and the cascades that they cause, can change the row's key. */
static void catch_up(Call *call, Row *row) {
  for (Change change; plan_next_change(call, row, &change);) continue;
}

static void list_step(Call *call, JsonList *done, const Step *step, Values values) {
  const Table *table = step->row->table->tracking->table;
  JsonList *columns = json_list_new(call);
  for (int i = 0; step->op >= 0 && i < table->column_count; i++) {
    if (values[i]) json_list_add(call, columns, table->columns[i].name);
  }
  const char *action = step->op == OP_INSERT ? "delete" : step->op < 0 ? "insert" : "update";
  json_list_add_json(call, done,
                     query_text(call, SQL(plan_step_json), "itvtt", step->seq, table->name,
                                step->row->key, action, json_list_text(call, columns)));
}

static const char *insert_again(Call *call, const Step *step, Values values) {
  Row *row = step->row, as_it_was = {.table = row->table, .key = key_before(call, step)};
  add_old_values(call, step, values, true);
  const char *problem = row_insert(call, &as_it_was, values);
  if (problem || !call_ok(call)) return problem;
  value_keep(call, &row->key, as_it_was.key);
  row->key_seq = newest_seq(call);
  return NULL;
}

/* Whether deleting that row is the next thing that the plan does to it. */
static bool is_doomed(Call *call, const Plan *plan, sqlite3_int64 table_id, sqlite3_value *key) {
  for (const Row *row = plan->rows; row; row = row->next) {
    if (row->table->id != table_id || row->skipped || !value_same(call, row->key, key)) continue;
    const Step *step = row->last;
    while (step && step->done) step = step->earlier;
    if (step && step->op == OP_INSERT && turns_over(step)) return true;
  }
  return false;
}

/* Which of the rows that point to a row stop it from going, or from changing its key. */
typedef enum Regard { ALL_ROWS, LASTING_ROWS, NO_ROWS } Regard;

/* Says which row depends on the step, or returns NULL. A row that pointed here before the step does
 * not, unless foreign keys are on and deleting its parent would reach it. */
static const char *pointed_to(Call *call, const Plan *plan, const Step *step, Values values,
                              Regard regard) {
  if (regard == NO_ROWS || step->op < 0) return NULL;
  bool deleting = step->op == OP_INSERT;
  Search search = {.since = deleting && plan->enforced ? 0 : step->seq,
                   .values = deleting ? NULL : values,
                   .spares = regard == LASTING_ROWS ? is_doomed : NULL,
                   .plan = plan};
  Referrer referrer = row_referrer(call, step->row, &search);
  if (!referrer.table) return NULL;
  const char *problem = call_printf(call, "is pointed to by a row of \"%s\"", referrer.table);
  if (!referrer.seq) return problem;
  return call_printf(call, "%s written %s", problem, conflicts_by_whom(call, referrer.seq));
}

/* Returns NULL, or what stands in the way. */
static const char *reverse(Call *call, Run *run, const Step *step, Values values, Regard regard) {
  Row *row = step->row;
  if (step->op == OP_INSERT) {
    if (!turns_over(step) || row->displaced) return NULL;
    const char *problem = pointed_to(call, run->plan, step, values, regard);
    if (is_reborn(step) && (!run->literal || problem)) {
      run->kept = true;
      return NULL;
    }
    return problem ? problem : row_delete(call, row);
  }
  bool present = !row->displaced && (step->op >= 0 || row_exists(call, row));
  if (!present) return step->op < 0 && turns_over(step) ? insert_again(call, step, values) : NULL;
  add_old_values(call, step, values, false);
  const char *problem = pointed_to(call, run->plan, step, values, regard);
  if (!problem) return row_update(call, row, values);
  return row_differs(call, row, values) ? problem : NULL;
}

/* A step that only doomed rows point to does not give up. If no others are left, they form cycles.
 */
typedef enum Patience { WAIT, GIVE_UP, BREAK_CYCLES } Patience;

/* Tries a step, and returns whether it is now out of the way. */
static bool try_step(Call *call, Run *run, Step *step, Patience patience) {
  Row *row = step->row;
  Cleanup *mark = call->cleanups;
  Values values = values_new(call, row->table);
  if (!values) return false;
  catch_up(call, row);
  sqlite3_int64 before = sqlite3_total_changes64(call->db);
  Regard regard = patience == BREAK_CYCLES ? LASTING_ROWS : ALL_ROWS;
  const char *problem = reverse(call, run, step, values, regard);
  if (problem && patience != WAIT) {
    const char *conflict = pointed_to(call, run->plan, step, values, LASTING_ROWS);
    if (conflict) {
      plan_conflict(call, run->plan, row, conflict);
      row->skipped = run->plan->on_conflict != FORCE;
      problem = row->skipped ? NULL : reverse(call, run, step, values, NO_ROWS);
    } else if (patience == GIVE_UP && pointed_to(call, run->plan, step, values, ALL_ROWS)) {
      patience = WAIT;
    }
  }
  if (problem && patience != WAIT) {
    plan_obstacle(call, run->plan, row, problem);
    row->skipped = true;
  } else if (!problem && call_ok(call) && sqlite3_total_changes64(call->db) != before) {
    run->reversed++;
    if (run->done) list_step(call, run->done, step, values);
  }
  call_unwind(call, mark);
  return !problem || row->skipped;
}

/* Within one statement SQLite may have written the rows in an order that cannot be reversed as it
 * is, so a step that is blocked waits for the others. When all that are left wait, they give up.
 * Returns false if the run must be made again instead. */
static bool reverse_steps(Call *call, Run *run) {
  const Plan *plan = run->plan;
  Step **waiting = (Step **)call_alloc(call, (size_t)plan->step_count * sizeof(Step *));
  int count = 0;
  for (int i = plan->step_count - 1; waiting && i >= 0; i--) {
    plan->steps[i].done = false;
    if (plan->steps[i].row) waiting[count++] = &plan->steps[i];
  }
  for (Patience patience = WAIT; count > 0 && call_ok(call);) {
    int left = 0;
    for (int i = 0; i < count; i++) {
      Step *step = waiting[i];
      bool ready = !step->later || step->later->done;
      step->done = step->row->skipped || (ready && try_step(call, run, step, patience));
      if (!step->done) waiting[left++] = step;
    }
    patience = left < count ? WAIT : patience == WAIT ? GIVE_UP : BREAK_CYCLES;
    count = left;
    if (patience == GIVE_UP && run->kept && !run->literal) {
      run->literal = true;
      return false;
    }
  }
  return true;
}

/* What the row should hold in the end: for each cell, the old value of the first step. */
static Values final_values(Call *call, const Row *row) {
  Values values = values_new(call, row->table);
  if (row->displaced || (row->first->op == OP_INSERT && turns_over(row->first))) return values;
  for (const Step *step = row->first; values && step; step = step->later) {
    add_old_values(call, step, values, false);
  }
  return values;
}

/* Naming a column that is right already would fire its UPDATE OF triggers once more. */
static void leave_out_equal(Call *call, const Row *row, Values values) {
  Values one = values_new(call, row->table);
  for (int i = 0; one && i <= row->table->tracking->table->column_count; i++) {
    one[i] = values[i];
    if (!row_differs(call, row, one)) values[i] = NULL;
    one[i] = NULL;
  }
}

/* What a row that the undo has written should now hold; NULL for any other. */
static Values restored_values(Call *call, Row *row) {
  if (row->skipped || !row->first) return NULL;
  catch_up(call, row);
  return final_values(call, row);
}

/* Puts back what triggers changed. Returns whether anything needed it. */
static bool settle_rows(Call *call, const Plan *plan) {
  bool any = false;
  for (Row *row = plan->rows; row; row = row->next) {
    Cleanup *mark = call->cleanups;
    Values values = restored_values(call, row);
    if (values && row_differs(call, row, values)) {
      any = true;
      leave_out_equal(call, row, values);
      row_update(call, row, values);
    }
    call_unwind(call, mark);
  }
  return any;
}

/* Finds the restored rows whose parent is gone. Returns whether one is newly skipped. */
static bool find_orphans(Call *call, Plan *plan) {
  bool any = false;
  for (Row *row = plan->rows; row; row = row->next) {
    Cleanup *mark = call->cleanups;
    Values values = restored_values(call, row);
    const char *parent = values ? row_missing_parent(call, row, values, plan->steps[0].seq) : NULL;
    if (parent) {
      plan_conflict(call, plan, row,
                    call_printf(call, "would point to a row of \"%s\" that is gone", parent));
      row->skipped = plan->on_conflict == SKIP;
      any |= row->skipped;
    }
    call_unwind(call, mark);
  }
  return any;
}

int execute_plan(Call *call, Plan *plan, JsonList *done) {
  sqlite3_stmt *cells = query(call, SQL(cells_of_change), "");
  for (UndoTable *table = plan->tables; table; table = table->next) {
    table->cells = cells;
    table->ignored = plan->ignored;
    writer_open(call, table, plan->enforced);
  }
  Run run = {.plan = plan, .done = done};
  query_run(call, SQL(savepoint_attempt), "");
  while (call_ok(call)) {
    if (reverse_steps(call, &run)) {
      for (int pass = 0; pass < SETTLING_PASSES && settle_rows(call, plan); pass++) continue;
      if (!find_orphans(call, plan)) break;
    }
    query_run(call, SQL(rollback_attempt), "");
    plan_rewind(call, plan);
    run.reversed = 0;
    if (done) sqlite3_str_reset(done);
  }
  return run.reversed;
}
