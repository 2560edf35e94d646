/* Choosing the changes that stand between some rows and their past. */
#include "restore/restore.h"

#include "capture/cursor.h"
#include "forget/family.h"
#include "query/asof/asof.h"
#include "scope/events.h"

sqlite3_int64 restore_point(Call *call, sqlite3_int64 table_id, sqlite3_value *point) {
  const Shape shape = {.name = query_text(call, SQL(name_of_table), "i", table_id),
                       .table_id = table_id};
  return point_of_value(call, timeline_load(call, &shape), point);
}

static sqlite3_int64 point_in_table(Call *call, const Restore *restore, sqlite3_int64 table_id,
                                    sqlite3_value *point) {
  bool is_known = restore->filter || table_id == restore->subject->table_id;
  return is_known ? restore->point : restore_point(call, table_id, point);
}

/* A later baseline is a row that came while nothing recorded the table. It goes like an insert. */
static void add_change_since(Call *call, Matches *changes, Match change, sqlite3_int64 point) {
  if (change.op == OP_BASELINE) change.op = OP_INSERT;
  if (change.op != OP_UPDATE || !query_int(call, SQL(fills_new_columns), "ii", change.seq, point))
    matches_add(call, changes, change);
}

/* A filter has found its changes already, and the log after them may be long. */
static void add_changes_of_table(Call *call, Matches *changes, const Restore *restore,
                                 sqlite3_int64 table_id, sqlite3_int64 point) {
  if (restore->filter) {
    for (int i = 0; i < restore->matches.count; i++) {
      Match change = restore->matches.all[i];
      if (change.table_id == table_id) add_change_since(call, changes, change, point);
    }
    return;
  }
  sqlite3_stmt *entries = query(call, SQL(entries_in_range), "ii", point + 1, newest_seq(call));
  while (query_row(call, entries)) {
    Match change = match_of_row(entries);
    if (change.table_id == table_id) add_change_since(call, changes, change, point);
  }
}

/* The table, and those that refer to it at any depth. */
static Names with_child_tables(Call *call, const char *table) {
  enum { CHILD };
  Names tables = {0};
  names_add(call, &tables, table);
  for (const Name *parent = tables.first; parent; parent = parent->next) {
    sqlite3_stmt *keys = query(call, SQL(foreign_keys), "tt", call->schema, parent->text);
    while (query_row(call, keys)) {
      const char *child = query_column(call, keys, CHILD);
      if (child && !names_have(tables, child)) names_add(call, &tables, child);
    }
  }
  return tables;
}

static void add_child_tables(Call *call, Matches *changes, const Restore *restore,
                             sqlite3_value *point) {
  const Name *parent = with_child_tables(call, restore->subject->tracking->table->name).first;
  for (const Name *child = parent ? parent->next : NULL; child; child = child->next) {
    bool tracked = false;
    sqlite3_int64 id = registry_find(call, child->text, &tracked);
    if (tracked)
      add_changes_of_table(call, changes, restore, id, point_in_table(call, restore, id, point));
  }
}

/* Reads the row's next change, and takes the cursor along if that gives the row another key. */
static bool follow_row(Call *call, Cursor *cursor, Match *match, bool *moves) {
  Cleanup *mark = call->cleanups;
  Change change;
  bool found = cursor_step(call, cursor) && cursor_change(call, cursor, &change);
  if (found) {
    *match = (Match){change.seq, cursor->table_id, change.op};
    *moves = change.moves;
    if (change.moves) cursor_seek(call, cursor, change.key, cursor->seq);
  }
  call_unwind(call, mark);
  return found;
}

/* The changes of key that have been followed, by seq. A row has a stay for each key that it had,
 * and to follow it to the end from each of those would be quadratic. */
typedef struct Moves {
  Arena arena;
  Map followed;
} Moves;

/* Follows the stay's row through any changes of key, and stops at its delete. A row that gets the
 * key after that may be a stranger's. If it is of the family, it has a stay of its own. */
static void add_changes_of_stay(Call *call, Matches *changes, Cursor *cursor, Moves *moves,
                                const Stay *stay, sqlite3_int64 point) {
  cursor_seek(call, cursor, stay->key, stay->first > point ? stay->first - 1 : point);
  bool is_move = false;
  for (Match change; follow_row(call, cursor, &change, &is_move);) {
    add_change_since(call, changes, change, point);
    if (op_ends_row(change.op)) return;
    if (!is_move) continue;
    sqlite3_uint64 hash = hash_number(0, (sqlite3_uint64)change.seq); /* no two are equal */
    if (map_get_hash(&moves->followed, hash)) return;
    map_put_hash(&moves->arena, &moves->followed, hash, moves);
  }
}

static void add_family(Call *call, Matches *changes, const Restore *restore, sqlite3_value *point) {
  Moves moves = {.arena.call = call};
  const Kin *kin =
      family_find(call, restore->subject, restore->key, restore->point, restore->children);
  for (; kin; kin = kin->next) {
    if (!kin->stays || !kin->subject.tracked) continue;
    sqlite3_int64 id = kin->subject.table_id;
    sqlite3_int64 since = point_in_table(call, restore, id, point);
    Cursor cursor = cursor_open(call, id, FORWARD);
    for (const Stay *stay = kin->stays; stay; stay = stay->next) {
      if (stay->last > since) add_changes_of_stay(call, changes, &cursor, &moves, stay, since);
    }
  }
  arena_clear(&moves.arena);
}

Matches restore_changes(Call *call, const Restore *restore, sqlite3_value *point) {
  Matches changes = {0};
  if (restore->key) {
    add_family(call, &changes, restore, point);
  } else {
    add_changes_of_table(call, &changes, restore, restore->subject->table_id, restore->point);
    if (restore->children) add_child_tables(call, &changes, restore, point);
  }
  matches_sort(&changes); /* a row that changed its key is reached from each of its stays */
  if (restore->filter) matches_intersect(&changes, restore->matches);
  return changes;
}
