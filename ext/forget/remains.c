#include "forget/remains.h"

#include "base/map.h"
#include "capture/describe.h"
#include "forget/spans.h"
#include "rules/rules.h"
#include "schema/install.h"

enum { MOST_KEYS = 1000, COLUMNS_AT_ONCE = 50 };

/* The rows in which one column holds what one other column had. */
typedef struct Finding {
  const char *table, *column, *source;
  bool in_history;
  sqlite3_int64 count;
  Names keys; /* as JSON */
  Map counted;
  struct Finding *next;
} Finding;

typedef struct Remains {
  WordSet *erased;
  Arena arena;
  Map by_place;
  Finding *first, **end;
} Remains;

/* A cell that holds an erased value. */
typedef struct Holder {
  const char *table, *column;
  bool in_history;
  sqlite3_value *key;
} Holder;

WordSet *remains_expect(Call *call, sqlite3_int64 table_id) {
  enum { LABEL, VALUE };
  WordSet *erased = words_new(call);
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *values = query(call, SQL(planned_values), "i", table_id);
  while (query_row(call, values))
    words_add(call, erased, sqlite3_column_value(values, VALUE),
              query_peek(call, values, LABEL).start);
  call_unwind(call, mark);
  return erased;
}

static const char *keep_text(Remains *remains, const char *text) {
  return arena_copy(&remains->arena, text_of(text)).start;
}

static Finding *finding_for(Call *call, Remains *remains, const Holder *holder,
                            const char *source) {
  const char *place =
      call_printf(call, "%d%Q%Q%Q", holder->in_history, holder->table, holder->column, source);
  Finding *finding = map_get(&remains->by_place, place);
  if (finding || !call_ok(call) || !(finding = arena_alloc(&remains->arena, sizeof *finding)))
    return finding;
  *finding = (Finding){keep_text(remains, holder->table), keep_text(remains, holder->column),
                       source, .in_history = holder->in_history};
  map_put(&remains->arena, &remains->by_place, keep_text(remains, place), finding);
  *remains->end = finding;
  remains->end = &finding->next;
  return finding;
}

/* A key that holds an erased value is given as null. So is a key of several columns that spells a
 * value in hexadecimal, because a search cannot see what that value is. */
static const char *key_to_report(Call *call, const Remains *remains, sqlite3_value *key) {
  bool may_tell = words_find(call, remains->erased, call_copy_value(call, key)) != NULL;
  return query_text(call, SQL(key_json), "v", may_tell ? NULL : key);
}

static void note_holder(Call *call, Remains *remains, const Holder *holder, const Name *found) {
  Cleanup *mark = call->cleanups;
  Names sources = {0};
  for (; found; found = found->next) names_add(call, &sources, found->text);
  const char *row = key_as_text(call, holder->key);
  const char *json = key_to_report(call, remains, holder->key);

  for (const Name *source = sources.first; source && call_ok(call); source = source->next) {
    Finding *finding = finding_for(call, remains, holder, source->text);
    if (!finding || map_get(&finding->counted, row)) continue;
    map_put(&remains->arena, &finding->counted, keep_text(remains, row), finding);
    Name *key = ++finding->count <= MOST_KEYS ? arena_alloc(&remains->arena, sizeof *key) : NULL;
    if (!key) continue;
    key->text = keep_text(remains, json);
    *(finding->keys.last ? &finding->keys.last->next : &finding->keys.first) = key;
    finding->keys.last = key;
  }
  call_unwind(call, mark);
}

/* A table can have as many columns as a query, which also needs the key. So this reads only some,
 * from the index `first` on. */
static void search_columns(Call *call, Remains *remains, const Tracking *tracking, int first) {
  const Table *table = tracking->table;
  Fields *fields = describe_rows(call, tracking);
  Names columns = {0};
  for (int i = first; i < table->column_count && i < first + COLUMNS_AT_ONCE; i++) {
    if (table->columns[i].generated) continue;
    names_add(call, &columns, table->columns[i].name);
    field_identifier(call, fields_add(call, fields, FIELD(wanted)), FIELD(name),
                     table->columns[i].name);
  }
  sqlite3_stmt *rows = query_for(call, SQL(values_in_order), fields);
  while (query_row(call, rows)) {
    int index = 1;
    for (const Name *column = columns.first; column; column = column->next) {
      const Name *found = words_find(call, remains->erased, sqlite3_column_value(rows, index++));
      if (found)
        note_holder(call, remains,
                    &(Holder){table->name, column->text, false, sqlite3_column_value(rows, 0)},
                    found);
    }
  }
}

/* A virtual table is read through its shadow tables, which need no module. */
static void search_tables(Call *call, Remains *remains, JsonList *skipped) {
  Names tables =
      query_names(call, SQL(tables_to_search), "t", json_of_names(call, parts_tables(call)));
  for (const Name *name = tables.first; name; name = name->next) {
    Cleanup *mark = call->cleanups;
    const Tracking *tracking = registry_load(call, table_load_any(call, name->text), false);
    for (int i = 0; call_ok(call) && i < tracking->table->column_count; i += COLUMNS_AT_ONCE)
      search_columns(call, remains, tracking, i);
    rules_skip_fault(call, skipped, name->text);
    call_unwind(call, mark);
  }
}

/* A value that its row still has is reported once, from the table. */
static void search_cells(Call *call, Remains *remains, Sql name, bool in_history) {
  enum { TABLE, COLUMN, KEY, VALUE, SEQ };
  sqlite3_stmt *cells = query(call, name, "");
  while (query_row(call, cells)) {
    const Name *found = words_find(call, remains->erased, sqlite3_column_value(cells, VALUE));
    if (!found) continue;
    const Holder holder = {query_peek(call, cells, TABLE).start,
                           query_peek(call, cells, COLUMN).start, in_history,
                           sqlite3_column_value(cells, KEY)};
    if (!in_history || !query_int(call, SQL(cell_is_present), "it",
                                  sqlite3_column_int64(cells, SEQ), holder.column))
      note_holder(call, remains, &holder, found);
  }
}

const char *remains_find(Call *call, WordSet *erased, JsonList *skipped) {
  JsonList *list = json_list_new(call);
  if (!call_ok(call) || words_are_none(erased)) return "[]";
  Cleanup *mark = call->cleanups;
  Remains remains = {erased, .arena = {.call = call}};
  remains.end = &remains.first;
  call_defer(call, arena_clear, &remains.arena);
  search_cells(call, &remains, SQL(texts_of_ours), false);
  search_tables(call, &remains, skipped);
  search_cells(call, &remains, SQL(logged_values), true);
  for (const Finding *finding = remains.first; finding; finding = finding->next) {
    json_list_add_json(call, list,
                       query_text(call, SQL(finding_json), "tttbit", finding->table,
                                  finding->column, finding->source, finding->in_history,
                                  finding->count, names_join(call, finding->keys, "%s")));
  }
  call_unwind(call, mark);
  return json_list_text(call, list);
}
