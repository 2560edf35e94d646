/* Reads what has happened to each row since the target first changed it.
 *
 * Suppose that the target set a price from 5 to 6 in change 10, and from 6 to 7 in change 14. If
 * Ben set it to 9 in change 20, undoing would destroy his work, so that is a conflict. If he set it
 * to 8 in change 12 instead, change 14 can be reversed but change 10 cannot, and that is a conflict
 * too. If he set it back to 5 in change 20, nothing is left to undo. */
#include "undo/later.h"
#include "undo/stages.h"

/* What a cell holds at some point. Where the row is not there, `value` is a NULL, but no cell's. */
typedef struct Held {
  sqlite3_value *value;
  bool absent;
} Held;

/* Other writers' changes to a cell since the target's last. */
typedef struct Foreign {
  sqlite3_int64 last;     /* a seq, or 0 if there is none */
  sqlite3_int64 standing; /* the last that is neither undone nor an undo's own */
  bool updated;           /* one of those is an update */
  bool undid_target;      /* an earlier undo of the target's change is among them */
} Foreign;

/* One cell, from the target's first change of it on. */
typedef struct CellHistory {
  Held before; /* before that change; its value is NULL while the target has made none */
  Held left;   /* by the target's last change, which is `left_at` */
  Held now;    /* after another writer's last change */
  sqlite3_int64 left_at;
  bool masked;
  bool updated; /* by the target, or deleted */
  Foreign foreign;
  sqlite3_int64 reverse_after;  /* the last foreign change that the undo must not reach behind */
  sqlite3_int64 overwritten_at; /* the change to name if that is a conflict, and otherwise 0 */
  /* The value, and `foreign`, when another writer deleted or inserted the row. */
  Held saved;
  Foreign saved_foreign;
} CellHistory;

typedef struct RowHistory {
  Plan *plan;
  Row *row;
  CellHistory *cells;
  int cell_count;
  bool existed, left_alive;               /* before the target's first change, and after its last */
  bool saved;                             /* the cells' `saved_` fields are set */
  bool moved;                             /* the target changed its key */
  sqlite3_int64 foreign_insert_or_delete; /* the last one since the target's last change */
  sqlite3_int64 deleted_for_another; /* a foreign delete, after which a different row got the key */
  sqlite3_value *lost_column;        /* one that the target changed and the table no longer has */
} RowHistory;

static void free_row_history(void *resource) {
  const RowHistory *history = resource;
  sqlite3_value_free(history->lost_column);
  for (int i = 0; i < history->cell_count; i++) {
    sqlite3_value_free(history->cells[i].before.value);
    sqlite3_value_free(history->cells[i].left.value);
    sqlite3_value_free(history->cells[i].now.value);
    sqlite3_value_free(history->cells[i].saved.value);
  }
}

static void hold(Call *call, Held *held, sqlite3_value *value, bool absent) {
  value_keep(call, &held->value, value);
  held->absent = absent;
}

static bool held_same(Call *call, Held a, Held b) {
  return call_ok(call) && a.absent == b.absent && value_same(call, a.value, b.value);
}

/* The id of the undo that made a change, or 0. */
static sqlite3_int64 undo_of(Call *call, sqlite3_int64 seq) {
  return query_int(call, SQL(undo_of_change), "i", seq);
}

/* Whether other writers' changes to a cell have all been undone. The last is then an undo's, which
 * put back what the target left, unless a trigger stamped the cell again. An insert or a delete
 * needs no undo of its own, because a row that came and went leaves nothing to undo. */
static bool is_taken_back(Call *call, const RowHistory *history, int index) {
  const CellHistory *cell = &history->cells[index];
  Fate fate = fate_of(call, history->plan, cell->foreign.last);
  if (cell->foreign.updated || cell->foreign.undid_target || fate == FATE_STANDS) return false;
  return held_same(call, cell->now, cell->left) ||
         (fate == FATE_UNDOES_LATER && cell->now.absent == cell->left.absent &&
          column_is_stamped(history->row->table, index));
}

/* Whether they have left the cell with nothing to undo. */
static bool is_as_before(Call *call, const RowHistory *history, int index) {
  const CellHistory *cell = &history->cells[index];
  if (cell->foreign.undid_target && !cell->foreign.standing &&
      column_is_stamped(history->row->table, index))
    return true;
  return !cell->masked && held_same(call, cell->now, cell->before);
}

static void judge_foreign_changes(Call *call, RowHistory *history, int index, bool end_of_history) {
  CellHistory *cell = &history->cells[index];
  const Foreign *foreign = &cell->foreign;
  if (foreign->last && !is_taken_back(call, history, index)) {
    cell->reverse_after = foreign->last;
    cell->overwritten_at = foreign->standing ? foreign->standing : foreign->last;
    if (end_of_history && is_as_before(call, history, index)) cell->overwritten_at = 0;
  }
  cell->foreign = (Foreign){0};
}

static void note_foreign_change(Call *call, Plan *plan, CellHistory *cell, Change change) {
  Foreign *foreign = &cell->foreign;
  Fate fate = fate_of(call, plan, change.seq);
  foreign->last = change.seq;
  if (fate == FATE_STANDS) {
    foreign->standing = change.seq;
    foreign->updated |= !op_starts_row(change.op) && !op_ends_row(change.op);
  }
  foreign->undid_target |=
      fate == FATE_UNDOES_EARLIER && fate_of(call, plan, cell->left_at) == FATE_UNDONE;
}

/* `own` says that the change is one of the target's. */
static void read_changed_cells(Call *call, RowHistory *history, Change change, bool own) {
  Row *row = history->row;
  bool deletes = op_ends_row(change.op);
  sqlite3_stmt *changed = query(call, SQL(cells_of_change), "i", change.seq);
  while (query_row(call, changed)) {
    const char *name = query_column(call, changed, CELL_COLUMN);
    if (own ? !plan_covers(history->plan, name) : names_have(history->plan->ignored, name))
      continue;
    int index = plan_column(row->table, name);
    if (index < 0 && own && !op_starts_row(change.op)) {
      value_keep(call, &history->lost_column, sqlite3_column_value(changed, CELL_COLUMN));
    }
    if (index < 0) continue;
    CellHistory *cell = &history->cells[index];
    if (own) {
      row->cells[index].set_by_others = false;
      judge_foreign_changes(call, history, index, false);
      if (!cell->before.value)
        hold(call, &cell->before, sqlite3_column_value(changed, CELL_OLD),
             op_starts_row(change.op));
      hold(call, &cell->left, sqlite3_column_value(changed, CELL_NEW), deletes);
      cell->left_at = change.seq;
      cell->masked |= sqlite3_column_int(changed, CELL_MASKED) != 0;
      cell->updated |= !op_starts_row(change.op);
    } else if (cell->before.value) {
      hold(call, &cell->now, sqlite3_column_value(changed, CELL_NEW), deletes);
      note_foreign_change(call, history->plan, cell, change);
    } else if (!deletes) {
      row->cells[index].set_by_others |= fate_of(call, history->plan, change.seq) == FATE_STANDS;
    }
  }
}

/* Another writer's delete and insert together change only the cells that then differ, as a REPLACE
 * does. Their insert and delete together change none. So the cells are saved at the first of such a
 * pair, and compared after the second. */
static void save_cells(Call *call, RowHistory *history) {
  for (int i = 0; i < history->cell_count; i++) {
    CellHistory *cell = &history->cells[i];
    Held held = cell->foreign.last ? cell->now : cell->left;
    if (held.value) hold(call, &cell->saved, held.value, held.absent);
    cell->saved_foreign = cell->foreign;
  }
}

static void excuse_unchanged_cells(Call *call, RowHistory *history) {
  for (int i = 0; i < history->cell_count && call_ok(call); i++) {
    CellHistory *cell = &history->cells[i];
    if (!cell->foreign.last || !cell->saved.value || (cell->masked && history->row->alive))
      continue;
    if (held_same(call, cell->now, cell->saved)) cell->foreign = cell->saved_foreign;
  }
}

static void add_step_to_row(RowHistory *history, Step *step) {
  Row *row = history->row;
  if (!row->first) history->existed = step->op != OP_INSERT;
  step->row = row;
  step->earlier = row->last;
  *(row->last ? &row->last->later : &row->first) = step;
  row->last = step;
}

/* SQLite gives the last rowid out again, so another writer's insert after a delete may be another
 * row altogether. It is the same row if it has the same values, or once an undo has given
 * it those. */
static void detect_reused_key(Call *call, RowHistory *history, Change change) {
  bool undoing = undo_of(call, change.seq);
  sqlite3_int64 deleted = history->deleted_for_another;
  if (!deleted && change.op == OP_INSERT && !undoing) deleted = history->foreign_insert_or_delete;
  if (!deleted || (history->deleted_for_another && !undoing)) return;
  bool other = query_int(call, SQL(key_has_another_row), "iii", deleted, change.seq,
                         history->row->table->id);
  history->deleted_for_another = other ? deleted : 0;
}

/* Follows the row to the end of the log, and gives it the steps that it meets. */
static void read_row_history(Call *call, RowHistory *history) {
  const Plan *plan = history->plan;
  for (Change change; row_next_change(call, history->row, &change);) {
    Step *step = plan_step(plan, change.seq);
    bool deletes = op_ends_row(change.op), inserts_or_deletes = deletes || op_starts_row(change.op);
    if (step) add_step_to_row(history, step);
    if (!step && !deletes && history->left_alive) detect_reused_key(call, history, change);
    if (step) {
      history->left_alive = history->row->alive;
      history->foreign_insert_or_delete = history->deleted_for_another = 0;
      history->saved = false;
      history->moved |= change.moves;
    } else if (inserts_or_deletes) {
      history->foreign_insert_or_delete = change.seq;
    }
    bool opens_pair = !step && inserts_or_deletes && history->row->alive != history->left_alive;
    if (opens_pair) {
      history->saved = !undo_of(call, change.seq);
      save_cells(call, history);
    }

    Cleanup *mark = call->cleanups;
    read_changed_cells(call, history, change, step != NULL);
    if (inserts_or_deletes && !opens_pair && history->saved) excuse_unchanged_cells(call, history);
    call_unwind(call, mark);
  }
  for (int i = 0; i < history->cell_count; i++) judge_foreign_changes(call, history, i, true);
}

/* Lists the cells that others overwrote. Returns whether there are any. */
static bool report_overwrites(Call *call, const RowHistory *history) {
  const Table *table = history->row->table->tracking->table;
  sqlite3_int64 reinserted =
      history->row->alive && !history->left_alive ? history->foreign_insert_or_delete : 0;
  bool any = false;
  for (int i = 0; i < history->cell_count; i++) {
    sqlite3_int64 seq = history->cells[i].overwritten_at;
    if (!seq) continue;
    plan_conflict(call, history->plan, history->row,
                  reinserted ? call_printf(call, "was inserted again %s", by_whom(call, reinserted))
                             : call_printf(call, "had \"%s\" changed %s", table->columns[i].name,
                                           by_whom(call, seq)),
                  seq);
    any = true;
    if (reinserted) break;
  }
  return any;
}

/* History has no old value for a masked or an excluded cell, and a dropped column can take none. */
static void report_unrestorable(Call *call, const RowHistory *history) {
  Row *row = history->row;
  const Tracking *tracking = row->table->tracking;
  bool deleted = false;
  for (const Step *step = row->first; step; step = step->later) deleted |= op_ends_row(step->op);
  for (int i = 0; i < history->cell_count; i++) {
    const CellHistory *cell = &history->cells[i];
    bool excluded =
        tracking->places[i].treatment == TREAT_EXCLUDE && !tracking->table->columns[i].generated;
    if (!(cell->masked && cell->updated) && !(excluded && deleted)) continue;
    plan_obstacle(call, history->plan, row,
                  call_printf(call, "needs the old value of \"%s\", which is %s",
                              tracking->table->columns[i].name, excluded ? "excluded" : "masked"));
    row->skipped |= deleted;
  }
  if (!history->lost_column) return;
  plan_obstacle(call, history->plan, row,
                call_printf(call, "needs the column \"%s\", which is gone",
                            sqlite3_value_text(history->lost_column)));
  row->skipped |= deleted;
}

/* A row that the target inserted, and that is gone again, needs nothing. But if the target moved it
 * to another key and deleted it there, its steps are reversed all the same: a row that the move
 * evicted can be found only once this one has left that key. */
static void judge_passing_row(Call *call, const RowHistory *history) {
  Row *row = history->row;
  sqlite3_int64 foreign = history->foreign_insert_or_delete;
  row->skipped =
      !history->moved || (foreign && (fate_of(call, history->plan, foreign) == FATE_STANDS ||
                                      fate_of(call, history->plan, row->last->seq) == FATE_UNDONE));
  for (int i = 0; i < history->cell_count; i++)
    row->in_conflict |= history->cells[i].overwritten_at != 0;
}

static void judge_row(Call *call, const RowHistory *history) {
  Row *row = history->row;
  if (!row->first || !call_ok(call)) return;
  if (!row->alive && !history->existed) {
    judge_passing_row(call, history);
    return;
  }
  sqlite3_int64 deleted =
      row->alive ? history->deleted_for_another : history->foreign_insert_or_delete;
  if (deleted && history->left_alive) {
    plan_conflict(call, history->plan, row,
                  call_printf(call, "was deleted %s", by_whom(call, deleted)), deleted);
    row->skipped = true;
    return;
  }

  bool forcing = history->plan->on_conflict == ON_CONFLICT_FORCE;
  bool overwritten = report_overwrites(call, history);
  if (history->existed || (overwritten && !forcing)) report_unrestorable(call, history);
  /* An insert or a delete writes the whole row, so a conflict in any cell keeps all of it. */
  const Step *whole = first_insert_or_delete(row);
  for (int i = 0; i < history->cell_count; i++) {
    const CellHistory *cell = &history->cells[i];
    if (!cell->reverse_after || (forcing && cell->overwritten_at)) continue;
    row->cells[i].reverse_after = cell->reverse_after;
    row->skipped |= whole && cell->overwritten_at > whole->seq;
  }
}

static bool needs_erased_values(Call *call, const Row *row) {
  if (!query_int(call, SQL(has_lost_cells), "")) return false;
  const Step *step = row->first;
  while (step && !query_int(call, SQL(change_is_erased), "i", step->seq)) step = step->later;
  return step != NULL;
}

static bool steps_cancel_out(Call *call, const RowHistory *history, sqlite3_value *first_key) {
  const Row *row = history->row;
  if (!row->alive || !history->existed) return row->alive == history->existed;
  if (history->moved && !value_same(call, first_key, row->key)) return false;
  for (int i = 0; i < history->cell_count; i++) {
    const CellHistory *cell = &history->cells[i];
    if (cell->before.value &&
        (cell->masked || cell->reverse_after || !held_same(call, cell->before, cell->left)))
      return false;
  }
  return true;
}

static void examine_row(Call *call, Plan *plan, Row *row) {
  int count = row->table->tracking->table->column_count;
  Cleanup *mark = call->cleanups;
  RowHistory history = {.plan = plan,
                        .row = row,
                        .cell_count = count,
                        .cells = call_alloc(call, (size_t)count * sizeof(CellHistory))};
  if (history.cells && call_defer(call, free_row_history, &history)) {
    sqlite3_value *first_key = call_copy_value(call, row->key);
    read_row_history(call, &history);
    if ((row->alive || history.existed) && needs_erased_values(call, row)) {
      plan_obstacle(call, plan, row, "has history that was erased");
      row->skipped = true;
    } else {
      judge_row(call, &history);
      row->unchanged = !row->in_conflict && steps_cancel_out(call, &history, first_key);
    }
  }
  call_unwind(call, mark);
  value_keep(call, &row->planned_key, row->key);
  row->planned_seq = row->key_seq;
  row->planned_alive = row->alive;
}

void conflicts_find(Call *call, Plan *plan) {
  for (int i = 0; i < plan->step_count && call_ok(call); i++) {
    const Step *step = &plan->steps[i];
    if (step->row || (step->op != OP_INSERT && !change_found_row(call, step->table->id, step->seq)))
      continue;
    Row *row = plan_add_row(call, plan, step);
    if (row) examine_row(call, plan, row);
  }
}
