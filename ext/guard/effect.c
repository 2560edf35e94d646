#include "guard/effect.h"

#include <stdlib.h>

#include "base/map.h"
#include "capture/capture.h"

enum { MAX_EDITS = 100000, MAX_EDIT_CELLS = 1000000, MAX_EFFECT_BYTES = 64 << 20 };

UndoTable *effect_table(Call *call, Effect *effect, sqlite3_int64 table_id) {
  UndoTable *table = effect->tables;
  while (table && table->id != table_id) table = table->next;
  if (table) return table;
  const char *name = query_text(call, SQL(name_of_table), "i", table_id);
  Tracking *tracking =
      query_int(call, SQL(is_being_recorded), "i", table_id) && table_exists(call, name)
          ? registry_open(call, name)
          : NULL;
  if (!tracking || capture_is_behind(call, tracking)) {
    call_error(call,
               "table \"%s\" is not being recorded as it now is; repair it, or reject the proposal",
               name);
  }
  table = call_alloc(call, sizeof *table);
  if (!table || !tracking) return NULL;
  *table = (UndoTable){.id = table_id, .tracking = tracking, .next = effect->tables};
  return effect->tables = table;
}

static sqlite3_value *column_or_none(Call *call, sqlite3_stmt *stmt, int column) {
  return sqlite3_column_type(stmt, column) == SQLITE_NULL
             ? NULL
             : call_copy_value(call, sqlite3_column_value(stmt, column));
}

static int compare_cells(const void *first, const void *second) {
  const Column *a = ((const EditCell *)first)->column, *b = ((const EditCell *)second)->column;
  return (a > b) - (a < b);
}

/* Takes a cell from the columns that the template cells_of_change has, which start at `first`. */
static void add_cell(Call *call, Edit *edit, sqlite3_stmt *stmt, int first) {
  const Table *shape = edit->table->tracking->table;
  const char *name = query_peek(call, stmt, first + CELL_COLUMN).start;
  int index = name ? table_column_near(shape, name, edit->cell_count) : -1;
  if (name && index < 0)
    call_error(call, "\"%s\" no longer has the column \"%s\"; reject the proposal", shape->name,
               name);
  if (index < 0) return;
  edit->cells = call_grow(call, edit->cells, edit->cell_count, sizeof(EditCell));
  if (!edit->cells) return;
  edit->cells[edit->cell_count++] = (EditCell){
      &shape->columns[index], column_or_none(call, stmt, first + CELL_OLD),
      column_or_none(call, stmt, first + CELL_NEW), sqlite3_column_int(stmt, first + CELL_MASKED)};
}

static void sort_cells(Call *call, Edit *edit) {
  if (call_ok(call) && edit->cell_count > 1)
    qsort(edit->cells, (size_t)edit->cell_count, sizeof(EditCell), compare_cells);
}

/* A trigger that fires before ours can put a value back, and the log then has it as a change. */
static bool is_left_as_it_was(Call *call, const Edit *edit, sqlite3_stmt *cells) {
  return edit->op == OP_UPDATE && !sqlite3_column_int(cells, CELL_MASKED) &&
         value_same(call, sqlite3_column_value(cells, CELL_OLD),
                    sqlite3_column_value(cells, CELL_NEW));
}

Edit *edit_read(Call *call, UndoTable *table, sqlite3_stmt *changes, sqlite3_stmt *cells) {
  sqlite3_int64 seq = sqlite3_column_int64(changes, EDIT_SEQ);
  Op op = (Op)sqlite3_column_int(changes, EDIT_OP);
  if (!table || (op != OP_INSERT && !change_found_row(call, table->id, seq))) return NULL;
  Edit *edit = call_alloc(call, sizeof *edit);
  if (!edit) return NULL;
  *edit = (Edit){table, op == OP_REWRITE ? OP_UPDATE : op, column_or_none(call, changes, EDIT_KEY),
                 .old_key = column_or_none(call, changes, EDIT_OLD_KEY)};
  query_bind(call, cells, "i", seq);
  while (query_row(call, cells)) {
    if (!is_left_as_it_was(call, edit, cells)) add_cell(call, edit, cells, 0);
  }
  sort_cells(call, edit);
  bool remains = edit->op != OP_UPDATE || edit->cell_count > 0 || edit->old_key;
  return call_ok(call) && remains ? edit : NULL;
}

static void append_edit(Effect *effect, Edit *edit) {
  edit->step = ++effect->count;
  *(effect->last ? &effect->last->next : &effect->first) = edit;
  effect->last = edit;
}

sqlite3_uint64 hash_of_row(sqlite3_int64 table_id, sqlite3_value *key) {
  int type = key ? sqlite3_value_type(key) : SQLITE_NULL;
  sqlite3_uint64 hash = hash_number(0, (sqlite3_uint64)table_id);
  if (type != SQLITE_TEXT && type != SQLITE_BLOB) {
    double real = type == SQLITE_FLOAT ? sqlite3_value_double(key) : 0;
    return hash_text(
        hash_number(hash, type == SQLITE_INTEGER ? (sqlite3_uint64)sqlite3_value_int64(key) : 0),
        BYTES_OF(real));
  }
  const void *bytes = type == SQLITE_TEXT ? sqlite3_value_text(key) : sqlite3_value_blob(key);
  return hash_text(hash_number(hash, (sqlite3_uint64)type),
                   (Text){bytes ? bytes : "", bytes ? (size_t)sqlite3_value_bytes(key) : 0});
}

/* The trigger `grant_key` has noted each new row that was given its rowid. */
static void mark_automatic_keys(Call *call, const Effect *effect) {
  enum { TABLE_ID, KEY };
  Arena arena = {.call = call};
  Map given = {0};
  sqlite3_stmt *notes = query(call, SQL(keys_that_were_given), "");
  while (query_row(call, notes)) {
    map_put_hash(
        &arena, &given,
        hash_of_row(sqlite3_column_int64(notes, TABLE_ID), sqlite3_column_value(notes, KEY)),
        notes);
  }
  for (Edit *edit = effect->first; edit; edit = edit->next) {
    const Table *shape = edit->table->tracking->table;
    edit->automatic = edit->op == OP_INSERT && shape->rowid && !shape->rowid_is_apart &&
                      !map_get_hash(&given, hash_of_row(edit->table->id, edit->key));
  }
  arena_clear(&arena);
}

Effect effect_of_log(Call *call, sqlite3_int64 before) {
  Effect effect = {0};
  sqlite3_int64 cell_count = 0, bytes = 0;
  bool too_large = query_int(call, SQL(count_changes_since), "i", before) > MAX_EDITS;
  sqlite3_stmt *changes = query(call, SQL(changes_since), "i", before),
               *cells = query(call, SQL(cells_of_change), "");
  while (!too_large && query_row(call, changes)) {
    Edit *edit =
        edit_read(call, effect_table(call, &effect, sqlite3_column_int64(changes, EDIT_TABLE_ID)),
                  changes, cells);
    if (!edit) continue;
    append_edit(&effect, edit);
    for (int i = 0; i < edit->cell_count; i++)
      bytes += value_size(edit->cells[i].old_value) + value_size(edit->cells[i].new_value);
    cell_count += edit->cell_count;
    too_large = cell_count > MAX_EDIT_CELLS || bytes > MAX_EFFECT_BYTES;
  }
  if (too_large) {
    call_fail(call, SQLITE_TOOBIG,
              "a proposal or a dry run can have %d changes, %d cells and %d MB of values; write "
              "fewer rows at a time",
              MAX_EDITS, MAX_EDIT_CELLS, MAX_EFFECT_BYTES >> 20);
  }
  mark_automatic_keys(call, &effect);
  return call_ok(call) ? effect : (Effect){0};
}

void effect_store(Call *call, const Effect *effect, sqlite3_int64 proposal) {
  for (const Edit *edit = effect->first; edit; edit = edit->next) {
    for (int i = 0; i == 0 || i < edit->cell_count; i++) {
      EditCell cell = i < edit->cell_count ? edit->cells[i] : (EditCell){0};
      query_run(call, SQL(store_proposed_cell), "ibbivbvbkvvb", proposal, edit->step, i,
                edit->table->id, edit->key, edit->op, edit->old_key, edit->automatic,
                cell.column ? cell.column->name : NULL, cell.old_value, cell.new_value,
                cell.masked);
    }
  }
}

Effect effect_load(Call *call, sqlite3_int64 proposal) {
  enum { STEP = EDIT_SEQ, AUTOMATIC = EDIT_OLD_KEY + 1, FIRST_OF_CELL };
  Effect effect = {0};
  sqlite3_stmt *stmt = query(call, SQL(proposed_cells), "i", proposal);
  for (sqlite3_int64 step = 0; query_row(call, stmt); step = sqlite3_column_int64(stmt, STEP)) {
    if (!effect.last || sqlite3_column_int64(stmt, STEP) != step) {
      UndoTable *table = effect_table(call, &effect, sqlite3_column_int64(stmt, EDIT_TABLE_ID));
      Edit *edit = call_alloc(call, sizeof *edit);
      if (!edit || !table) break;
      *edit = (Edit){table, (Op)sqlite3_column_int(stmt, EDIT_OP),
                     column_or_none(call, stmt, EDIT_KEY), column_or_none(call, stmt, EDIT_OLD_KEY),
                     .automatic = sqlite3_column_int(stmt, AUTOMATIC)};
      append_edit(&effect, edit);
    }
    add_cell(call, effect.last, stmt, FIRST_OF_CELL);
  }
  for (Edit *edit = effect.first; edit; edit = edit->next) sort_cells(call, edit);
  return call_ok(call) ? effect : (Effect){0};
}

const char *edit_row_name(Call *call, const Edit *edit) {
  return call_printf(call, "row %!.200s of \"%s\"",
                     value_quoted(call, edit->old_key ? edit->old_key : edit->key),
                     edit->table->tracking->table->name);
}

const char *edit_verb(const Edit *edit) {
  return edit->op == OP_INSERT ? "insert" : edit->op == OP_DELETE ? "delete" : "update";
}
