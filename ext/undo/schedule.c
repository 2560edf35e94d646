/* The order in which an undo's steps are reversed.
 *
 * Newest first is nearly always right. But SQLite checks a foreign key only when a statement ends,
 * so one statement can write its rows in an order that cannot be retraced. With `boss` referring to
 * `id`,
 *
 *   INSERT INTO staff (id, boss) VALUES (2, 1), (1, NULL);
 *
 * logs row 2 and then row 1. So the steps are tried in rounds, and one that is blocked waits:
 *
 *   round 1  Row 1 cannot be deleted, because row 2 refers to it, so it waits. Row 2 is deleted.
 *   round 2  Row 1 is deleted.
 *
 * A chain of such rows takes a round for each. So a step that is blocked by a row of the plan is
 * not tried again until that row's step is done, or a round has done nothing.
 *
 * When trying all of them does nothing either, the next round reports what blocks each. If Ben has
 * since inserted row 3 with boss 1, it reports his row as a conflict.
 *
 * A row is not reported while every row that refers to it is also due to be deleted. If rows 1 and
 * 2 are each other's boss, that round therefore does nothing. The next then deletes both
 * regardless, which is safe because foreign keys are deferred until the undo ends. */
#include "undo/stages.h"

/* What a round does with a step that is blocked. Each follows one of the kind before it that did
 * nothing. */
typedef enum Round { ROUND_WAITS, ROUND_RETRIES, ROUND_REPORTS, ROUND_BREAKS_CYCLES } Round;

typedef struct Schedule {
  Attempt attempt;
  JsonList *done;
  int reversed;
} Schedule;

static void list_step(Call *call, JsonList *done, const Step *step, Values values) {
  const Table *table = step->row->table->tracking->table;
  bool deleted = op_ends_row(step->op);
  JsonList *columns = json_list_new(call);
  for (int i = 0; !deleted && i < table->column_count; i++) {
    if (values[i]) json_list_add(call, columns, table->columns[i].name);
  }
  const char *action = step->op == OP_INSERT ? "delete" : deleted ? "insert" : "update";
  json_list_add_json(call, done,
                     query_text(call, SQL(plan_step_json), "itvtt", step->seq, table->name,
                                step->row->key, action, json_list_text(call, columns)));
}

/* Tries a step. Returns whether it is finished with: reversed, not needed, or its row skipped. */
static bool try_step(Call *call, Schedule *schedule, Step *step, Round round) {
  Attempt *attempt = &schedule->attempt;
  Plan *plan = attempt->plan;
  Row *row = step->row;
  Cleanup *mark = call->cleanups;
  Values values = values_new(call, row->table);
  if (!values) return false;
  row_catch_up(call, attempt, row);

  sqlite3_int64 before = sqlite3_total_changes64(call->db);
  Blockers blockers = round == ROUND_BREAKS_CYCLES ? CHILDREN_THAT_STAY : ALL_CHILDREN;
  const char *problem = reverse_step(call, attempt, step, values, blockers);
  bool waits = round < ROUND_REPORTS;
  if (problem && waits) {
    step->awaits = plan_step(plan, blocking_child(call, plan, step, values, ALL_CHILDREN).seq);
  } else if (problem) {
    Child child = blocking_child(call, plan, step, values, CHILDREN_THAT_STAY);
    if (child.table) {
      plan_conflict(call, plan, row, child_problem(call, child), child.seq);
      row->skipped = plan->on_conflict != ON_CONFLICT_FORCE;
      problem = row->skipped ? NULL : reverse_step(call, attempt, step, values, NO_CHILDREN);
    } else {
      waits =
          round == ROUND_REPORTS && blocking_child(call, plan, step, values, ALL_CHILDREN).table;
    }
  }
  if (problem && !waits) {
    plan_obstacle(call, plan, row, problem);
    row->skipped = true;
  } else if (!problem && call_ok(call) && sqlite3_total_changes64(call->db) != before) {
    schedule->reversed++;
    if (schedule->done) list_step(call, schedule->done, step, values);
  }
  call_unwind(call, mark);
  return !problem || row->skipped;
}

/* Runs rounds until no step is left. Returns false if it needs the second attempt instead. */
static bool run_rounds(Call *call, Schedule *schedule) {
  Attempt *attempt = &schedule->attempt;
  const Plan *plan = attempt->plan;
  Step **waiting = (Step **)call_alloc(call, (size_t)plan->step_count * sizeof(Step *));
  int count = 0;
  for (int i = plan->step_count - 1; waiting && i >= 0; i--) {
    plan->steps[i].done = false;
    plan->steps[i].awaits = NULL;
    if (plan->steps[i].row) waiting[count++] = &plan->steps[i];
  }

  for (Round round = ROUND_WAITS; count > 0 && call_ok(call);) {
    int left = 0;
    for (int i = 0; i < count; i++) {
      Step *step = waiting[i];
      bool ready = (!step->later || step->later->done) &&
                   (round > ROUND_WAITS || !step->awaits || step->awaits->done);
      step->done = step->row->skipped || (ready && try_step(call, schedule, step, round));
      if (!step->done) waiting[left++] = step;
    }
    round = left < count ? ROUND_WAITS : round < ROUND_BREAKS_CYCLES ? round + 1 : round;
    count = left;
    if (round == ROUND_REPORTS && attempt->kept_reinserted && !attempt->deletes_reinserted) {
      attempt->deletes_reinserted = true;
      return false;
    }
  }
  return true;
}

/* Reports each restored row whose parent is gone. */
static void report_orphans(Call *call, const Attempt *attempt) {
  Plan *plan = attempt->plan;
  for (Row *row = plan->rows; row; row = row->next) {
    if (!call_ok(call) || !table_has_parents(row->table)) continue;
    Cleanup *mark = call->cleanups;
    Values values = final_values(call, attempt, row);
    const char *parent = values ? row_missing_parent(call, row, values, plan->steps[0].seq) : NULL;
    if (parent) {
      plan_conflict(call, plan, row,
                    call_printf(call, "would point to a row of \"%s\" that is gone", parent), 0);
      row->skipped = plan->on_conflict == ON_CONFLICT_SKIP;
    }
    call_unwind(call, mark);
  }
}

static int count_skipped(const Plan *plan) {
  int count = 0;
  for (const Row *row = plan->rows; row; row = row->next) count += row->skipped;
  return count;
}

/* Returns whether the attempt stands. A row that it has to skip may be written in part, and other
 * rows may have been written for its sake. */
static bool make_attempt(Call *call, Schedule *schedule) {
  const Attempt *attempt = &schedule->attempt;
  int skipped = count_skipped(attempt->plan);
  if (!run_rounds(call, schedule) || count_skipped(attempt->plan) > skipped) return false;
  correct_rows(call, attempt);
  report_orphans(call, attempt);
  return count_skipped(attempt->plan) == skipped;
}

int schedule_run(Call *call, Plan *plan, JsonList *done) {
  Schedule schedule = {{.plan = plan, .cells = query(call, SQL(cells_of_change), "")},
                       .done = done};
  for (UndoTable *table = plan->tables; table; table = table->next)
    writer_open(call, table, plan->foreign_keys);

  query_run(call, SQL(savepoint_attempt), "");
  while (!make_attempt(call, &schedule) && call_ok(call)) {
    query_run(call, SQL(rollback_attempt), "");
    plan_rewind(call, plan);
    schedule.reversed = 0;
    if (done) sqlite3_str_reset(done);
  }
  side_effects_find(call, &schedule.attempt);
  return schedule.reversed;
}
