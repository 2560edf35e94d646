#include "guard/apply.h"

#include "base/map.h"
#include "guard/authorizer.h"
#include "guard/keys.h"
#include "scope/events.h"
#include "undo/foreign_keys.h"

typedef struct Applying {
  Effect *effect;
  Keys *keys;
  JsonList *new_keys;
  sqlite3_int64 after_seq, before; /* other writers' changes lie between these */
  sqlite3_value *null;
  Arena arena;
  Map tracked; /* from each tracked table's name to its excluded columns */
  Map rows;    /* from a row to its RowEdits */
} Applying;

/* The edits of one row that have been written, and not yet found in the log. */
typedef struct RowEdits {
  Edit *first, *last;
} RowEdits;

#define stale(call, ...) call_fail(call, SQLITE_CONSTRAINT, __VA_ARGS__)

static void list_tracked_tables(Call *call, Applying *applying) {
  enum { TABLE, COLUMN };
  sqlite3_stmt *stmt = query(call, SQL(tracked_with_excluded), "");
  while (query_row(call, stmt)) {
    const char *table = query_column(call, stmt, TABLE), *column = query_column(call, stmt, COLUMN);
    Names *excluded = map_get(&applying->tracked, table);
    if (!excluded && (excluded = call_alloc(call, sizeof *excluded)))
      map_put(&applying->arena, &applying->tracked, table, excluded);
    if (column && excluded) names_add(call, excluded, column);
  }
}

static int mute_app_triggers(void *state, const Access *access) {
  const Applying *applying = state;
  bool writes = access->action == SQLITE_INSERT || access->action == SQLITE_UPDATE;
  if (!writes || !access->context || is_named_as_ours(access->context)) return SQLITE_OK;
  const Names *excluded = map_get(&applying->tracked, access->first);
  return excluded && !(access->second && names_have(*excluded, access->second)) ? SQLITE_IGNORE
                                                                                : SQLITE_OK;
}

/* The rowid is part of a key that holds NULL, and is no cell. NULL unless the edit changes it. */
static sqlite3_value *new_rowid(Call *call, const Edit *edit) {
  sqlite3_stmt *stmt = query(call, SQL(rowid_after_move), "vv", edit->old_key, edit->key);
  return query_row(call, stmt) ? call_copy_value(call, sqlite3_column_value(stmt, 0)) : NULL;
}

/* A hidden column is left to its default. */
static void write_edit(Call *call, const Applying *applying, const Edit *edit,
                       bool with_fresh_key) {
  const Table *shape = edit->table->tracking->table;
  Cleanup *mark = call->cleanups;
  Values values = values_new(call, edit->table);
  if (!values) return;
  for (const EditCell *cell = edit->cells; cell && cell < edit->cells + edit->cell_count; cell++) {
    bool is_null = !cell->new_value || (with_fresh_key && cell->column->key_position);
    if (!cell->masked)
      values[cell->column - shape->columns] = is_null ? applying->null : cell->new_value;
  }
  if (shape->key.term_count == 0 && (edit->op == OP_INSERT || edit->old_key)) {
    values[shape->column_count] = with_fresh_key ? applying->null : edit->key;
  } else if (shape->rowid_is_apart && edit->old_key) {
    values[shape->column_count] = new_rowid(call, edit);
  }
  Row row = {.table = edit->table, .key = edit->old_key ? edit->old_key : edit->key};
  if (edit->op != OP_DELETE && !has_any_value(&row, values)) {
    call_fail(call, SQLITE_CORRUPT,
              "behalf_proposed is damaged, and has no value with which to %s %s; reject the "
              "proposal",
              edit_verb(edit), edit_row_name(call, edit));
  }
  row_write(call, &row, edit->op, values);
  call_unwind(call, mark);
  if ((call->rc & 0xff) == SQLITE_CONSTRAINT && !sqlite3_get_autocommit(call->db)) {
    const char *cause = call_take_error(call);
    stale(call, "it can no longer %s %s (%s)", edit_verb(edit), edit_row_name(call, edit), cause);
  }
}

static sqlite3_value *key_written(Call *call, const Edit *edit, sqlite3_int64 before) {
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *stmt = query(call, SQL(key_just_written), "ii", before, edit->table->id);
  bool found = query_row(call, stmt);
  sqlite3_value *key = found ? sqlite3_value_dup(sqlite3_column_value(stmt, 0)) : NULL;
  call_unwind(call, mark);
  return found ? call_own_value(call, key) : edit->key;
}

/* Returns whether the edit is an insert that needs a fresh key. */
static bool check_key(Call *call, Applying *applying, const Edit *edit) {
  enum { USED = 1, VACATED };
  sqlite3_value *key = edit->old_key ? edit->old_key : edit->key;
  sqlite3_int64 fate = query_int(call, SQL(fate_of_key), "ivii", edit->table->id, key,
                                 applying->after_seq, applying->before);
  if (edit->op != OP_INSERT) {
    bool is_own = map_get_hash(&applying->rows, hash_of_row(edit->table->id, key));
    if (fate == VACATED && !is_own)
      stale(call, "%s has been deleted since", edit_row_name(call, edit));
    return false;
  }
  bool is_there = (fate >= USED || edit->automatic) &&
                  row_exists(call, &(Row){.table = edit->table, .key = key});
  if (edit->automatic && (is_there || fate >= USED) && keys_may_change(call, applying->keys, edit))
    return true;
  if (is_there)
    stale(call, "the key of the new %s has been taken since", edit_row_name(call, edit));
  return false;
}

static void expect_edit(Applying *applying, Edit *edit) {
  sqlite3_uint64 hash = hash_of_row(edit->table->id, edit->key);
  RowEdits *edits = map_get_hash(&applying->rows, hash);
  if (!edits && (edits = arena_alloc(&applying->arena, sizeof *edits)))
    map_put_hash(&applying->arena, &applying->rows, hash, edits);
  if (!edits) return;
  *(edits->last ? &edits->last->later : &edits->first) = edit;
  edits->last = edit;
}

static void apply_edit(Call *call, Applying *applying, Edit *edit) {
  bool follows = keys_follow(call, applying->keys, edit),
       gives_key = edit->op == OP_INSERT || edit->old_key;
  bool is_fresh =
      !(follows && edit->op == OP_INSERT && !edit->automatic) && check_key(call, applying, edit);
  sqlite3_int64 before = gives_key && (follows || is_fresh) ? newest_seq(call) : -1;
  write_edit(call, applying, edit, is_fresh);
  sqlite3_value *key = before < 0 ? edit->key : key_written(call, edit, before);
  if (!call_ok(call)) return;
  if (is_fresh) {
    Cleanup *mark = call->cleanups;
    json_list_add_json(call, applying->new_keys,
                       query_text(call, SQL(new_key_json), "tvv",
                                  edit->table->tracking->table->name, edit->key, key));
    call_unwind(call, mark);
  }
  if (gives_key) keys_assign(applying->keys, edit, key);
  expect_edit(applying, edit);
}

static bool is_same_value(Call *call, sqlite3_value *a, sqlite3_value *b) {
  return a && b ? value_same(call, a, b) : a == b;
}

static void report_cell(Call *call, const Edit *edit, const EditCell *cell, const char *problem) {
  stale(call, "\"%s\" of %s %s", cell->column->name, edit_row_name(call, edit), problem);
}

/* An update writes nothing to a cell that has the proposed value already. */
static void compare_edits(Call *call, const Edit *shown, const Edit *made) {
  for (int i = 0; call_ok(call); i++) {
    const EditCell *a = i < shown->cell_count ? &shown->cells[i] : NULL,
                   *b = i < made->cell_count ? &made->cells[i] : NULL;
    if (!a && !b) break;
    if (a && (!b || a->column < b->column)) {
      report_cell(call, shown, a, "has been changed since");
    } else if (!a || a->column != b->column || a->masked != b->masked) {
      report_cell(call, made, b, "would change too");
    } else if (!is_same_value(call, a->old_value, b->old_value)) {
      report_cell(call, shown, a,
                  call_printf(call, "is now %!.80s, and was %!.80s",
                              value_quoted(call, b->old_value), value_quoted(call, a->old_value)));
    } else if (!is_same_value(call, a->new_value, b->new_value)) {
      report_cell(call, shown, a,
                  call_printf(call, "would become %!.80s, and not %!.80s",
                              value_quoted(call, b->new_value), value_quoted(call, a->new_value)));
    }
  }
}

static void compare_with_log(Call *call, Applying *applying) {
  sqlite3_stmt *changes = query(call, SQL(changes_since), "i", applying->before),
               *cells = query(call, SQL(cells_of_change), "");
  while (query_row(call, changes)) {
    UndoTable *table =
        effect_table(call, applying->effect, sqlite3_column_int64(changes, EDIT_TABLE_ID));
    Cleanup *mark = call->cleanups;
    const Edit *made = edit_read(call, table, changes, cells);
    RowEdits *shown =
        made ? map_get_hash(&applying->rows, hash_of_row(made->table->id, made->key)) : NULL;
    if (shown && shown->first && shown->first->op == made->op &&
        is_same_value(call, shown->first->old_key, made->old_key)) {
      compare_edits(call, shown->first, made);
      shown->first = shown->first->later;
    } else if (made) {
      stale(call, "it would now also %s %s", edit_verb(made), edit_row_name(call, made));
    }
    call_unwind(call, mark);
  }
  for (const Edit *edit = applying->effect->first; edit && call_ok(call); edit = edit->next) {
    const RowEdits *left = map_get_hash(&applying->rows, hash_of_row(edit->table->id, edit->key));
    if (!left || left->first != edit) continue;
    if (edit->op == OP_UPDATE) compare_edits(call, edit, &(Edit){0});
    stale(call, "it would no longer %s %s", edit_verb(edit), edit_row_name(call, edit));
  }
}

void effect_apply(Call *call, Effect *effect, sqlite3_int64 after_seq, JsonList *new_keys) {
  Applying applying = {effect,    keys_new(call, effect), new_keys,
                       after_seq, newest_seq(call),       .arena = {.call = call}};
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *echo = query(call, SQL(echo), "");
  if (query_row(call, echo)) applying.null = call_copy_value(call, sqlite3_column_value(echo, 0));
  bool has_keys = pragma_number(call, "foreign_keys");
  for (UndoTable *table = effect->tables; table; table = table->next)
    writer_open(call, table, has_keys);
  list_tracked_tables(call, &applying);
  bool deferring = has_keys && foreign_keys_defer(call);
  authorizer_listen(call, mute_app_triggers, &applying);
  for (Edit *edit = effect->first; edit && call_ok(call); edit = edit->next)
    apply_edit(call, &applying, edit);
  compare_with_log(call, &applying);
  if (deferring && foreign_keys_are_broken(call->db))
    stale(call, "it would now break a foreign key");
  call_unwind(call, mark);
  arena_clear(&applying.arena);
}
