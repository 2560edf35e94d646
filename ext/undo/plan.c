#include "undo/plan.h"

#include "capture/describe.h"

static const char *row_name(Call *call, const Row *row) {
  return call_printf(call, "row %!.200s of \"%s\"", value_quoted(call, row->key),
                     row->table->tracking->table->name);
}

static void list_conflict(Call *call, Plan *plan, const Row *row, const char *problem) {
  json_list_add_json(call, plan->conflicts,
                     query_text(call, SQL(conflict_json), "tvt", row->table->tracking->table->name,
                                row->key, problem));
}

void plan_conflict(Call *call, Plan *plan, const Row *row, const char *problem) {
  if (plan->on_conflict == ON_CONFLICT_REFUSE) {
    call_fail(call, SQLITE_CONSTRAINT,
              "%s %s, so nothing was undone; %s the option \"skip_conflicts\" or \"force\"",
              row_name(call, row), problem, plan->remedy);
  }
  list_conflict(call, plan, row, problem);
}

void plan_obstacle(Call *call, Plan *plan, const Row *row, const char *problem) {
  if (plan->on_conflict != ON_CONFLICT_SKIP) {
    call_fail(call, SQLITE_CONSTRAINT,
              "%s %s, so nothing was undone; %s the option \"skip_conflicts\" to undo the rest",
              row_name(call, row), problem, plan->remedy);
  }
  list_conflict(call, plan, row, problem);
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

static void free_keys(void *resource) {
  const Row *row = resource;
  sqlite3_value_free(row->key);
  sqlite3_value_free(row->planned_key);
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
      others -= cursor.op == OP_VACATE;
    } else {
      found = true;
    }
  }
  bool known = found && cursor_change(call, &cursor, change);
  row->displaced = others > 0 || found != known;
  if (known) {
    row->key_seq = cursor.seq;
    value_keep(call, &row->key, change->key);
    change->key = row->key;
  }
  call_unwind(call, mark);
  return known && call_ok(call);
}

static UndoTable *find_table(Call *call, Plan *plan, sqlite3_int64 id) {
  UndoTable *table = plan->tables;
  while (table && table->id != id) table = table->next;
  if (table) return table;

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
  describe(call, tracking); /* for what it refuses */
  *table = (UndoTable){.id = id,
                       .tracking = tracking,

                       .next = plan->tables};
  plan->tables = table;
  return table;
}

void plan_load(Call *call, Plan *plan, const Target *target) {
  enum { SEQ, TABLE_ID, OP };
  target_require_unpruned(call, target);
  sqlite3_stmt *entries = target_query(call, target, SQL(target_entries));
  int count = 0;
  while (query_row(call, entries)) count++;
  plan->steps = call_alloc(call, (size_t)count * sizeof(Step));
  sqlite3_reset(entries);
  while (plan->step_count < count && query_row(call, entries)) {
    Step *step = &plan->steps[plan->step_count++];
    step->seq = sqlite3_column_int64(entries, SEQ);
    step->op = (Op)sqlite3_column_int(entries, OP);
    step->table = find_table(call, plan, sqlite3_column_int64(entries, TABLE_ID));
    if (step->op == OP_BASELINE) {
      call_error(call, "change %lld is a baseline, which nobody made; delete the row instead",
                 step->seq);
    }
  }
  sqlite3_reset(entries);
}

Row *plan_add_row(Call *call, Plan *plan, const Step *step) {
  Row *row = call_alloc(call, sizeof *row);
  if (!row || !call_defer(call, free_keys, row)) return NULL;
  *row = (Row){.table = step->table, .key_seq = step->seq - 1, .next = plan->rows};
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
  }
}
