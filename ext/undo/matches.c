#include "undo/matches.h"

#include <stdlib.h>

Match match_of_row(sqlite3_stmt *stmt) {
  enum { SEQ, TABLE_ID, OP };
  return (Match){sqlite3_column_int64(stmt, SEQ), sqlite3_column_int64(stmt, TABLE_ID),
                 (Op)sqlite3_column_int(stmt, OP)};
}

static int compare_matches(const void *first, const void *second) {
  sqlite3_int64 a = ((const Match *)first)->seq, b = ((const Match *)second)->seq;
  return (a > b) - (a < b);
}

const Match *matches_find(Matches matches, sqlite3_int64 seq) {
  if (matches.count == 0) return NULL;
  return bsearch(&(Match){.seq = seq}, matches.all, (size_t)matches.count, sizeof(Match),
                 compare_matches);
}

void matches_sort(Matches *matches) {
  if (matches->count == 0) return;
  Match *all = matches->all;
  qsort(all, (size_t)matches->count, sizeof *all, compare_matches);
  int distinct = 1;
  for (int i = 1; i < matches->count; i++) {
    if (all[i].seq != all[distinct - 1].seq) all[distinct++] = all[i];
  }
  matches->count = distinct;
}

void matches_intersect(Matches *matches, Matches others) {
  int kept = 0;
  for (int i = 0; i < matches->count; i++) {
    if (matches_find(others, matches->all[i].seq)) matches->all[kept++] = matches->all[i];
  }
  matches->count = kept;
  matches->columns = others.columns;
}

void matches_add(Call *call, Matches *matches, Match match) {
  Match *all = call_grow(call, matches->all, matches->count, sizeof *all);
  if (!all) return;
  matches->all = all;
  all[matches->count++] = match;
}

static bool is_chosen_table(const Filter *filter, sqlite3_int64 id) {
  for (int i = 0; i < filter->table_count; i++) {
    if (filter->tables[i].id == id) return filter->tables[i].chosen;
  }
  return false;
}

static void refuse_pruned_ranges(Call *call, const Filter *filter, bool undoing) {
  if (!query_int(call, SQL(read_horizon), "")) return;
  sqlite3_int64 folded = 0;
  for (int i = 0; i < filter->table_count; i++) {
    sqlite3_int64 id = filter->tables[i].id;
    if (!filter->tables[i].chosen || (undoing && query_text(call, SQL(spared_table), "i", id)))
      continue;
    sqlite3_int64 seq = query_int(call, SQL(table_folded_to), "i", id);
    if (seq > folded) folded = seq;
  }
  for (int i = 0; i < filter->ranges.count && filter->ranges.all[i].first <= folded; i++) {
    Range range = filter->ranges.all[i];
    if (!query_int(call, SQL(range_has_lost_entries), "ii", range.first,
                   range.last < folded ? range.last : folded))
      continue;
    call_error(call,
               "the changes reach back into history that is pruned, up to seq %lld; choose later "
               "ones, as with \"since\"",
               folded);
  }
}

static bool updates_any_of(Call *call, Match match, Names columns) {
  if (op_starts_row(match.op) || op_ends_row(match.op)) return false;
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *changed = query(call, SQL(columns_of_change), "i", match.seq);
  bool found = false;
  while (!found && query_row(call, changed))
    found = names_have(columns, query_column(call, changed, 0));
  call_unwind(call, mark);
  return found;
}

Matches matches_of_filter(Call *call, const Filter *filter, bool undoing) {
  if (!call_ok(call)) return (Matches){0};
  refuse_pruned_ranges(call, filter, undoing);
  Ranges ranges = filter->ranges;
  if (filter->key) {
    ranges = ranges_intersect(
        call, ranges, query(call, SQL(ranges_of_row), "iv", filter->key_table, filter->key));
  }
  Matches matches = {.columns = filter->columns};
  sqlite3_stmt *entries = query(call, SQL(entries_in_range), "");
  for (int i = 0; i < ranges.count; i++) {
    query_bind(call, entries, "ii", ranges.all[i].first, ranges.all[i].last);
    while (query_row(call, entries)) {
      Match match = match_of_row(entries);
      if (match.op != OP_BASELINE && is_chosen_table(filter, match.table_id) &&
          (!filter->columns.first || updates_any_of(call, match, filter->columns)))
        matches_add(call, &matches, match);
    }
  }
  return matches;
}
