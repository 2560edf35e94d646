#include "undo/ranges.h"

void ranges_add(Call *call, Ranges *ranges, Range range, Range bounds) {
  if (range.first < bounds.first) range.first = bounds.first;
  if (range.last > bounds.last) range.last = bounds.last;
  if (range.first > range.last) return;
  Range *all = call_grow(call, ranges->all, ranges->count, sizeof *all);
  if (!all) return;
  ranges->all = all;
  all[ranges->count++] = range;
}

Range range_of_row(sqlite3_stmt *stmt) {
  return (Range){sqlite3_column_int64(stmt, 0), sqlite3_column_int64(stmt, 1)};
}

Ranges ranges_intersect(Call *call, Ranges ranges, sqlite3_stmt *others) {
  Ranges common = {0};
  for (int at = 0; at < ranges.count && query_row(call, others);) {
    Range other = range_of_row(others);
    while (at < ranges.count && ranges.all[at].last < other.first) at++;
    for (int i = at; i < ranges.count && ranges.all[i].first <= other.last; i++)
      ranges_add(call, &common, other, ranges.all[i]);
  }
  sqlite3_reset(others);
  return common;
}
