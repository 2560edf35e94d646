/* behalf_diff(): what the changes that match a filter come to, cell by cell. */
#include "undo/plan.h"

static void free_row_key(void *row) {
  sqlite3_value_free(((Row *)row)->key);
}

/* Gives `number` to each match that is a change to the same row as `first`, under whatever key.
 * After an insert or a delete that is no match, the key may be a stranger's. */
static void number_row(Call *call, Matches matches, const Match *first, int *numbers, int number) {
  UndoTable table = {.id = first->table_id};
  Row row = {.table = &table, .key_seq = first->seq - 1, .alive = first->op != OP_INSERT};
  Cleanup *mark = call->cleanups;
  call_defer(call, free_row_key, &row);
  sqlite3_stmt *key = query(call, SQL(entry_key), "i", first->seq);
  if (query_row(call, key)) value_keep(call, &row.key, sqlite3_column_value(key, 0));
  sqlite3_int64 end = matches.all[matches.count - 1].seq;
  for (Change change; row.key_seq < end && row_next_change(call, &row, &change);) {
    const Match *match = matches_find(matches, change.seq);
    if (match) numbers[match - matches.all] = number;
    if (!match && (op_starts_row(change.op) || op_ends_row(change.op))) break;
  }
  call_unwind(call, mark);
}

/* The first parameter of diff_of_changes. Rows are numbered in the order of their first changes. */
static const char *changes_by_row(Call *call, Matches matches) {
  int *numbers = call_alloc(call, (size_t)matches.count * sizeof *numbers);
  sqlite3_str *json = sqlite3_str_new(call->db);
  sqlite3_str_appendall(json, "{");
  for (int i = 0, listed = 0; i < matches.count && call_ok(call); i++) {
    const Match *match = &matches.all[i];
    if (!numbers[i] &&
        (match->op == OP_INSERT || change_found_row(call, match->table_id, match->seq)))
      number_row(call, matches, match, numbers, i + 1);
    if (numbers[i])
      sqlite3_str_appendf(json, "%s\"%lld\":%d", listed++ ? "," : "", match->seq, numbers[i]);
  }
  sqlite3_str_appendall(json, "}");
  return call_take(call, json);
}

static sqlite3_stmt *start_diff(Call *call, void *state, sqlite3_value **args) {
  (void)state;
  const Filter *filter = filter_read(call, required_text(call, args[0], "the filter"), NULL);
  Matches matches = matches_of_filter(call, filter, false);
  if (matches.count == 0) return NULL;
  return query(call, SQL(diff_of_changes), "tt", changes_by_row(call, matches),
               matches.columns.first ? json_of_names(call, matches.columns) : NULL);
}

void diff_register(Call *call) {
  static const RowSource diff = {.name = "behalf_diff",
                                 .columns = SQL(diff_columns),
                                 .args = {"filter"},
                                 .required_args = 1,
                                 .state_size = 1,
                                 .start = start_diff};
  rows_register(call, &diff);
}
