#include "undo/conflicts.h"

#include <stdlib.h>

#include "base/query.h"
#include "base/value.h"
#include "capture/log.h"

/* One cell, or the row's existence. A gap is a run of others' changes after one of the target's. */
typedef struct Trail {
  sqlite3_value *before; /* the target's first change; NULL while it has made none */
  sqlite3_value *left;   /* after its last one */
  sqlite3_value *now;
  sqlite3_value *parked; /* `now` and `gap` when another writer deleted or inserted the row */
  sqlite3_int64 parked_gap;
  sqlite3_int64 restored_by; /* the undo that put `left` back, while only it has written since */
  bool masked;
  sqlite3_int64 updated_at; /* the target's last update of it */
  sqlite3_int64 gap;        /* the last change of the open gap, or 0 */
  sqlite3_int64 floor;      /* the last change that the undo must not reach behind */
  sqlite3_int64 overwrite;  /* the last such change that is a conflict */
} Trail;

typedef struct Walk {
  Plan *plan;
  Row *row;
  Trail *trails;
  int count;
  bool existed, left_alive, alive; /* before the target's first change, after its last, and now */
  bool parked;                     /* the trails' `parked` fields are set */
  bool moved;                      /* the target changed its key */
  sqlite3_int64 turnover;     /* others' last insert or delete, since the target's last change */
  sqlite3_int64 supplanted;   /* their delete, where they then gave its key to a different row */
  sqlite3_value *lost_column; /* one that the target changed and the table no longer has */
} Walk;

static void free_trails(void *resource) {
  const Walk *walk = resource;
  sqlite3_value_free(walk->lost_column);
  for (int i = 0; i < walk->count; i++) {
    sqlite3_value_free(walk->trails[i].before);
    sqlite3_value_free(walk->trails[i].left);
    sqlite3_value_free(walk->trails[i].now);
    sqlite3_value_free(walk->trails[i].parked);
  }
}

static int compare_seq(const void *seq, const void *step) {
  sqlite3_int64 a = *(const sqlite3_int64 *)seq, b = ((const Step *)step)->seq;
  return (a > b) - (a < b);
}

/* The id of the undo that made a change, or 0. */
static sqlite3_int64 undo_of(Call *call, sqlite3_int64 seq) {
  return query_int(call, SQL(undo_of_change), "i", seq);
}

/* A gap is harmless if an undo has put back what the target left, even if a trigger then touched
 * it. If it ends the cell's history on the value from before the target, there is nothing to undo.
 * Any other is a conflict. */
static void close_gap(Call *call, Trail *trail, bool is_last) {
  sqlite3_int64 gap = trail->gap;
  trail->gap = 0;
  if (!gap || !call_ok(call)) return;
  sqlite3_int64 undo = undo_of(call, gap);
  if (undo && (undo == trail->restored_by || value_same(call, trail->now, trail->left))) return;
  trail->floor = gap;
  bool restored = is_last && !trail->masked && value_same(call, trail->now, trail->before);
  trail->overwrite = restored ? 0 : gap;
}

static void read_cells(Call *call, Walk *walk, Change change, bool own) {
  enum { NAME, OLD, NEW, MASKED };
  sqlite3_stmt *cells = query(call, SQL(cells_of_change), "i", change.seq);
  while (query_row(call, cells)) {
    const char *name = query_column(call, cells, NAME);
    if (names_have(walk->plan->ignored, name)) continue;
    int index = plan_column(walk->row->table, name);
    if (index < 0 && own && change.op != OP_INSERT)
      value_keep(call, &walk->lost_column, sqlite3_column_value(cells, NAME));
    if (index < 0) continue;
    Trail *trail = &walk->trails[index];
    if (own) {
      walk->row->theirs[index] = false;
      close_gap(call, trail, false);
      if (!trail->before) value_keep(call, &trail->before, sqlite3_column_value(cells, OLD));
      value_keep(call, &trail->left, sqlite3_column_value(cells, NEW));
      trail->masked |= sqlite3_column_int(cells, MASKED) != 0;
      if (change.op != OP_INSERT) trail->updated_at = change.seq;
    } else if (trail->before) {
      value_keep(call, &trail->now, sqlite3_column_value(cells, NEW));
      trail->gap = change.seq;
      bool put_back = call_ok(call) && change.op >= 0 && value_same(call, trail->now, trail->left);
      if (put_back) trail->restored_by = undo_of(call, change.seq);
    } else if (change.op >= 0) {
      walk->row->theirs[index] = !undo_of(call, change.seq);
    }
  }
}

/* Another writer's delete and insert together change only the cells that then differ, as a REPLACE
 * does; their insert and delete change none. The first of the pair parks the trails. */
static void park(Call *call, Walk *walk) {
  for (int i = 0; i < walk->count; i++) {
    Trail *trail = &walk->trails[i];
    if (trail->before) value_keep(call, &trail->parked, trail->gap ? trail->now : trail->left);
    trail->parked_gap = trail->gap;
  }
}

static void unpark(Call *call, Walk *walk) {
  for (int i = 0; i < walk->count && call_ok(call); i++) {
    Trail *trail = &walk->trails[i];
    if (!trail->gap || !trail->parked || (trail->masked && walk->alive)) continue;
    if (value_same(call, trail->now, trail->parked)) trail->gap = trail->parked_gap;
  }
}

static void add_step(Walk *walk, Step *step) {
  Row *row = walk->row;
  if (!row->first) walk->existed = step->op != OP_INSERT;
  step->row = row;
  step->earlier = row->last;
  *(row->last ? &row->last->later : &row->first) = step;
  row->last = step;
}

/* SQLite gives the last rowid out again, so another writer's insert after a delete may be another
 * row altogether. It is the same if it has the same values, or once an undo has given it those. */
static void watch_identity(Call *call, Walk *walk, Change change) {
  bool undoing = undo_of(call, change.seq);
  sqlite3_int64 deleted = walk->supplanted;
  if (!deleted && change.op == OP_INSERT && !undoing) deleted = walk->turnover;
  if (!deleted || (walk->supplanted && !undoing)) return;
  bool other =
      query_int(call, SQL(key_has_another_row), "iii", deleted, change.seq, walk->row->table->id);
  walk->supplanted = other ? deleted : 0;
}

static void follow(Call *call, Walk *walk) {
  const Plan *plan = walk->plan;
  for (Change change; plan_next_change(call, walk->row, &change);) {
    Step *step =
        bsearch(&change.seq, plan->steps, (size_t)plan->step_count, sizeof *step, compare_seq);
    bool turns_over = change.op < 0 || change.op == OP_INSERT || change.op == OP_BASELINE;
    if (step) add_step(walk, step);
    if (!step && change.op >= 0 && walk->left_alive) watch_identity(call, walk, change);
    if (turns_over || (step && !step->earlier)) walk->alive = change.op >= 0;
    if (step) {
      walk->left_alive = walk->alive;
      walk->turnover = walk->supplanted = 0;
      walk->parked = false;
      walk->moved |= change.moves;
    } else if (turns_over) {
      walk->turnover = change.seq;
    }
    bool departs = !step && turns_over && walk->alive != walk->left_alive;
    if (departs) walk->parked = !undo_of(call, change.seq);
    if (departs) park(call, walk);
    Cleanup *mark = call->cleanups;
    read_cells(call, walk, change, step != NULL);
    if (turns_over && !departs && walk->parked) unpark(call, walk);
    call_unwind(call, mark);
  }
  for (int i = 0; i < walk->count; i++) close_gap(call, &walk->trails[i], true);
}

const char *conflicts_by_whom(Call *call, sqlite3_int64 seq) {
  return call_printf(call, "by %s in change %lld", query_text(call, SQL(change_author), "i", seq),
                     seq);
}

/* Lists the cells that others overwrote. Returns whether there are any. */
static bool report_overwrites(Call *call, Walk *walk) {
  const Table *table = walk->row->table->tracking->table;
  bool any = false;
  for (int i = 0; i < walk->count; i++) {
    sqlite3_int64 seq = walk->trails[i].overwrite;
    if (!seq) continue;
    bool came_back = walk->turnover && walk->alive && !walk->left_alive;
    plan_conflict(call, walk->plan, walk->row,
                  came_back ? call_printf(call, "was inserted again %s",
                                          conflicts_by_whom(call, walk->turnover))
                            : call_printf(call, "had \"%s\" changed %s", table->columns[i].name,
                                          conflicts_by_whom(call, seq)));
    any = true;
    if (came_back) break;
  }
  return any;
}

/* History has no value to put back in a hidden cell, so it must stay as it is. */
static void report_hidden(Call *call, Walk *walk) {
  const Tracking *tracking = walk->row->table->tracking;
  bool deleted = false;
  for (const Step *step = walk->row->first; step; step = step->later) deleted |= step->op < 0;
  for (int i = 0; i < walk->count; i++) {
    Trail *trail = &walk->trails[i];
    bool excluded =
        tracking->places[i].treatment == EXCLUDE && !tracking->table->columns[i].generated;
    if (!(trail->masked && trail->updated_at) && !(excluded && deleted)) continue;
    plan_obstacle(call, walk->plan, walk->row,
                  call_printf(call, "needs the old value of \"%s\", which is %s",
                              tracking->table->columns[i].name, excluded ? "excluded" : "masked"));
    walk->row->skipped |= deleted;
  }
  if (!walk->lost_column) return;
  plan_obstacle(call, walk->plan, walk->row,
                call_printf(call, "needs the column \"%s\", which is gone",
                            sqlite3_value_text(walk->lost_column)));
  walk->row->skipped |= deleted;
}

static void judge(Call *call, Walk *walk) {
  Row *row = walk->row;
  if (!row->first || !call_ok(call)) return;
  /* It came and went. If it ended on another key, it is retraced all the same: the row that it
   * evicted is found again only once it has left. */
  if (!walk->alive && !walk->existed) {
    row->skipped = !walk->moved || walk->turnover;
    return;
  }
  sqlite3_int64 deleted = walk->alive ? walk->supplanted : walk->turnover;
  if (deleted && walk->left_alive) {
    plan_conflict(call, walk->plan, row,
                  call_printf(call, "was deleted %s", conflicts_by_whom(call, deleted)));
    row->skipped = true;
    return;
  }
  bool forcing = walk->plan->on_conflict == FORCE;
  bool overwritten = report_overwrites(call, walk);
  if (walk->existed || (overwritten && !forcing)) report_hidden(call, walk);

  for (int i = 0; i < walk->count; i++) {
    const Trail *trail = &walk->trails[i];
    if (!trail->floor || (forcing && trail->overwrite)) continue;
    row->floors[i] = trail->floor;
    if (trail->overwrite > row->floor) row->floor = trail->overwrite;
  }
}

static bool needs_erased_values(Call *call, const Row *row) {
  if (!query_int(call, SQL(has_lost_cells), "")) return false;
  const Step *step = row->first;
  while (step && !query_int(call, SQL(change_is_erased), "i", step->seq)) step = step->later;
  return step != NULL;
}

void conflicts_follow_row(Call *call, Plan *plan, Row *row) {
  int count = row->table->tracking->table->column_count;
  row->floors = call_alloc(call, (size_t)count * sizeof *row->floors);
  row->theirs = call_alloc(call, (size_t)count * sizeof *row->theirs);
  Cleanup *mark = call->cleanups;
  Walk walk = {.plan = plan,
               .row = row,
               .count = count,
               .trails = call_alloc(call, (size_t)count * sizeof(Trail))};
  if (walk.trails && call_defer(call, free_trails, &walk)) {
    follow(call, &walk);
    /* A row that the target both made and removed needs nothing. */
    if ((walk.alive || walk.existed) && needs_erased_values(call, row)) {
      plan_obstacle(call, plan, row, "has history that was erased");
      row->skipped = true;
    } else {
      judge(call, &walk);
    }
    row->alive = walk.alive;
  }
  call_unwind(call, mark);
}
