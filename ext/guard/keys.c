#include "guard/keys.h"

#include <stdlib.h>

#include "base/map.h"

enum { NO_PARENT, ANY_TABLE = 0 };

/* The first and the last step that write some number. */
typedef struct Steps {
  int first, last;
} Steps;

struct Keys {
  const Effect *effect;
  Arena arena;
  Map assigned; /* from a row as it was proposed to the key that it got */
  Map parents;  /* from a table's id to the id of the table that each of its columns refers to */
  Map spans;    /* from a number to its Steps, by the table that it refers to, or ANY_TABLE */
  bool has_spans;
};

Keys *keys_new(Call *call, const Effect *effect) {
  Keys *keys = call_alloc(call, sizeof *keys);
  if (!keys) return NULL;
  *keys = (Keys){effect, .arena = {.call = call}};
  return call_defer(call, arena_clear, &keys->arena) ? keys : NULL;
}

/* The id of the table whose key the column holds; -1 if that is not tracked, or NO_PARENT. */
static sqlite3_int64 parent_of_column(Call *call, Keys *keys, const UndoTable *table,
                                      const Column *column) {
  enum { COLUMN, PARENT };
  const Table *shape = table->tracking->table;
  sqlite3_uint64 hash = hash_number(0, (sqlite3_uint64)table->id);
  sqlite3_int64 *parents = map_get_hash(&keys->parents, hash);
  if (!parents &&
      (parents = arena_alloc(&keys->arena, (size_t)shape->column_count * sizeof *parents))) {
    sqlite3_stmt *stmt = query(call, SQL(references_to_keys), "t", shape->name);
    while (query_row(call, stmt)) {
      int index = table_column_index(shape, query_peek(call, stmt, COLUMN).start);
      if (index >= 0) parents[index] = sqlite3_column_int64(stmt, PARENT);
    }
    map_put_hash(&keys->arena, &keys->parents, hash, parents);
  }
  return parents ? parents[column - shape->columns] : NO_PARENT;
}

static sqlite3_uint64 hash_of_number(sqlite3_int64 table_id, sqlite3_int64 number) {
  return hash_number(hash_number(0, (sqlite3_uint64)table_id), (sqlite3_uint64)number);
}

static void note_number(Keys *keys, sqlite3_int64 table_id, sqlite3_int64 number, int step) {
  sqlite3_uint64 hash = hash_of_number(table_id, number);
  Steps *span = map_get_hash(&keys->spans, hash);
  if (!span && (span = arena_alloc(&keys->arena, sizeof *span))) {
    span->first = step;
    map_put_hash(&keys->arena, &keys->spans, hash, span);
  }
  if (span) span->last = step;
}

/* A time is full of small numbers, and none of them is a key. */
static void note_numbers_in_text(Keys *keys, const char *text, int step) {
  static const char digits[] = "0123456789";
  if (!text || sqlite3_strglob("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*", text) == 0) return;
  while (*(text += strcspn(text, digits))) {
    note_number(keys, ANY_TABLE, strtoll(text, NULL, 10), step);
    text += strspn(text, digits);
  }
}

static bool is_whole_key_of(const Edit *edit, const EditCell *cell) {
  return cell->column->key_position && edit->table->tracking->table->key.term_count == 1;
}

static void note_numbers(Call *call, Keys *keys, const Edit *edit, const EditCell *cell) {
  sqlite3_value *value = cell->new_value;
  int type = value ? sqlite3_value_type(value) : SQLITE_NULL;
  if (edit->automatic && is_whole_key_of(edit, cell)) return;
  if (type == SQLITE_TEXT) {
    note_numbers_in_text(keys, (const char *)sqlite3_value_text(value), edit->step);
  } else if (type == SQLITE_INTEGER) {
    note_number(keys, parent_of_column(call, keys, edit->table, cell->column),
                sqlite3_value_int64(value), edit->step);
  }
}

/* A reference that was written before its row would by now lead to the stranger's row. */
bool keys_may_change(Call *call, Keys *keys, const Edit *insert) {
  for (const Edit *edit = keys->effect->first; edit && !keys->has_spans; edit = edit->next) {
    for (int i = 0; i < edit->cell_count; i++) note_numbers(call, keys, edit, &edit->cells[i]);
  }
  keys->has_spans = true;
  sqlite3_int64 number = sqlite3_value_int64(insert->key);
  const Steps *loose = map_get_hash(&keys->spans, hash_of_number(ANY_TABLE, number));
  const Steps *references = map_get_hash(&keys->spans, hash_of_number(insert->table->id, number));
  return (!loose || (loose->first == insert->step && loose->last == insert->step)) &&
         (!references || references->first > insert->step);
}

static bool follow(const Keys *keys, sqlite3_int64 table_id, sqlite3_value **key) {
  sqlite3_value *assigned =
      *key ? map_get_hash(&keys->assigned, hash_of_row(table_id, *key)) : NULL;
  if (assigned) *key = assigned;
  return assigned;
}

bool keys_follow(Call *call, Keys *keys, Edit *edit) {
  if (keys->assigned.count == 0) return false;
  if (edit->op != OP_INSERT)
    follow(keys, edit->table->id, edit->old_key ? &edit->old_key : &edit->key);
  bool changed = false;
  for (int i = 0; i < edit->cell_count; i++) {
    EditCell *cell = &edit->cells[i];
    sqlite3_int64 parent = parent_of_column(call, keys, edit->table, cell->column);
    follow(keys, is_whole_key_of(edit, cell) ? edit->table->id : parent, &cell->old_value);
    changed |= follow(keys, parent, &cell->new_value);
  }
  return changed;
}

void keys_assign(Keys *keys, Edit *edit, sqlite3_value *key) {
  sqlite3_uint64 hash = hash_of_row(edit->table->id, edit->key);
  if (key != edit->key || map_get_hash(&keys->assigned, hash))
    map_put_hash(&keys->arena, &keys->assigned, hash, key);
  for (int i = 0; key != edit->key && i < edit->cell_count; i++) {
    if (is_whole_key_of(edit, &edit->cells[i])) edit->cells[i].new_value = key;
  }
  edit->key = key;
}
