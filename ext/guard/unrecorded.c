#include "guard/unrecorded.h"

#include "base/map.h"
#include "capture/describe.h"

const char *unrecorded_name(Call *call, const char *table, const char *column) {
  return call_printf(call, "\"%s\" of \"%s\"", column, table);
}

void unrecorded_refuse(Call *call, const char *name) {
  call_fail(call, SQLITE_AUTH,
            "a proposal cannot give %s a value, because that column is hidden; leave it out", name);
}

/* Any other word in a default is a function, or CURRENT_TIME or its like. */
static bool is_constant(const char *expression) {
  for (Token token = token_first(expression); token.length > 0; token = token_next(token)) {
    if (token_is_name(token) && !token_is(token, "NULL") && !token_is(token, "TRUE") &&
        !token_is(token, "FALSE"))
      return false;
  }
  return true;
}

/* An approval inserts a row without its hidden columns, so each must have what it would get by
 * default. The values are read from the live row, whose key a later edit may have changed. */
static void check_new_rows(Call *call, const Effect *effect, const UndoTable *table) {
  Cleanup *mark = call->cleanups;
  const Tracking *tracking = table->tracking;
  Fields *fields = describe_rows(call, tracking);
  bool hides = false;
  for (int i = 0; i < tracking->table->column_count; i++) {
    const Column *column = &tracking->table->columns[i];
    if (column->generated || describe_is_readable(tracking, i)) continue;
    Fields *hidden =
        describe_column(call, fields_add(call, fields, FIELD(hidden_cells)), tracking, column);
    const char *initial = column->initial ? column->initial : "NULL";
    field_text(call, hidden, FIELD(initial), is_constant(initial) ? initial : NULL);
    hides = true;
  }
  sqlite3_stmt *given = hides ? query_for(call, SQL(first_hidden_value), fields) : NULL;
  Arena arena = {.call = call};
  Map inserted = {0};
  for (const Edit *edit = effect->first; given && edit; edit = edit->next) {
    if (edit->table != table) continue;
    bool moves_new_row =
        edit->old_key && map_get_hash(&inserted, hash_of_row(table->id, edit->old_key));
    if (edit->op != OP_INSERT && !moves_new_row) continue;
    map_put_hash(&arena, &inserted, hash_of_row(table->id, edit->key), given);
    query_bind(call, given, "v", edit->key);
    const char *column = query_row(call, given) ? query_peek(call, given, 0).start : NULL;
    if (column) unrecorded_refuse(call, unrecorded_name(call, tracking->table->name, column));
  }
  arena_clear(&arena);
  call_unwind(call, mark);
}

void unrecorded_check(Call *call, const Effect *effect) {
  for (const Edit *edit = effect->first; edit; edit = edit->next) {
    for (int i = 0; edit->op == OP_UPDATE && i < edit->cell_count; i++) {
      if (edit->cells[i].masked)
        unrecorded_refuse(call, unrecorded_name(call, edit->table->tracking->table->name,
                                                edit->cells[i].column->name));
    }
  }
  for (const UndoTable *table = effect->tables; table; table = table->next)
    check_new_rows(call, effect, table);
}
