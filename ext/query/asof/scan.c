#include "query/asof/asof.h"

#include "capture/cursor.h"
#include "capture/registry.h"

/* A column of the present row. */
typedef struct PastCell {
  const Place *place; /* where its values were recorded at the point; NULL if they were not */
  sqlite3_value *value;
} PastCell;

struct Scan {
  const Shape *shape;
  PastCell *cells;
  bool same_key;       /* at the point, rows were logged under the key that the table has now */
  sqlite3_int64 point; /* that `cells` is for; -1 at first */
  const Place *places; /* all that the table ever had */
  Cursor cursor;
  sqlite3_stmt *spellings;
  sqlite3_stmt *keys; /* gives the keys that may have a row */
  sqlite3_int64 rowid;
};

static void clear_row(void *resource) {
  Scan *scan = resource;
  for (int i = 0; i < scan->shape->table.column_count; i++) {
    sqlite3_value_free(scan->cells[i].value);
    scan->cells[i].value = NULL;
  }
}

Scan *scan_new(Call *call, const Shape *shape) {
  Scan *scan = call_alloc(call, sizeof *scan);
  PastCell *cells = call_alloc(call, (size_t)shape->table.column_count * sizeof(PastCell));
  if (!scan || !cells) return NULL;
  *scan = (Scan){.shape = shape, .cells = cells, .point = -1};
  call_defer(call, clear_row, scan);
  scan->places = registry_places(call, shape->table_id, shape->name);
  scan->cursor = cursor_open(call, shape->table_id, BACKWARD);
  if (shape->spelling_sql) scan->spellings = query_sql(call, shape->spelling_sql);
  return call_ok(call) ? scan : NULL;
}

static void place_cells(Scan *scan) {
  const Shape *shape = scan->shape;
  clear_row(scan);
  memset(scan->cells, 0, (size_t)shape->table.column_count * sizeof(PastCell));
  bool had_single_key = false;
  int column = -1;
  for (const Place *place = scan->places; place; place = place->next) {
    if (place->treatment != TREAT_RECORD || scan->point <= place->since ||
        scan->point > place->until)
      continue;
    had_single_key |= place_is_key(place);
    column = table_column_near(&shape->table, place->name, column + 1);
    if (column >= 0) scan->cells[column].place = place;
  }

  scan->same_key = shape->key_width == 1 || !had_single_key;
  for (int i = 0; i < shape->key_width; i++) {
    const Place *place = scan->cells[shape->key[i].column].place;
    scan->same_key &= place && place_is_key(place) == (shape->key_width == 1);
  }
}

static bool is_number(sqlite3_value *value) {
  return sqlite3_value_type(value) == SQLITE_INTEGER || sqlite3_value_type(value) == SQLITE_FLOAT;
}

/* Whether the keys that a term can equal are beyond listing. A number from a numeric column equals
 * '7', '07' and '7.0' alike, and a control character hides a composite key's letters in hex. */
static bool needs_every_key(const Shape *shape, int plan, int term, sqlite3_value *value) {
  if (sqlite3_value_type(value) == SQLITE_NULL) return plan & MATCHING_NULL;
  if (is_number(value)) return shape->key_width > 1 && shape->key[term].affinity == AFFINITY_TEXT;
  if (!(plan & IGNORING_CASE) || sqlite3_value_type(value) != SQLITE_TEXT) return false;
  const unsigned char *text = sqlite3_value_text(value);
  for (int i = 0; text && i < sqlite3_value_bytes(value); i++) {
    if (text[i] < ' ' || text[i] == 0x7f) return true;
  }
  return !text;
}

static sqlite3_stmt *every_key(Call *call, const Scan *scan) {
  return query(call, SQL(asof_keys), "ii", scan->shape->table_id, scan->point);
}

static sqlite3_stmt *keys_by_terms(Call *call, const Scan *scan, int plan, sqlite3_value **values) {
  const Shape *shape = scan->shape;
  for (int i = 0; i < shape->key_width; i++) {
    if (needs_every_key(shape, plan, i, values[i])) return every_key(call, scan);
  }
  bool ignoring_case = plan & IGNORING_CASE;
  if (shape->key_width == 1) {
    Affinity affinity = shape->key[0].affinity;
    bool numeric = affinity == AFFINITY_NUMERIC || affinity == AFFINITY_REAL;
    bool plain = numeric ? is_number(values[0]) : !is_number(values[0]) && !ignoring_case;
    if (plain) return query(call, SQL(asof_key), "v", values[0]);
    return query(call, SQL(asof_equal_keys), "ibvb", shape->table_id, ignoring_case, values[0],
                 numeric);
  }
  query_bind(call, scan->spellings, "ib", shape->table_id, ignoring_case);
  for (int i = 0; i < shape->key_width; i++) {
    const char *name = call_printf(call, ":term%d", i);
    query_bind_value(call, scan->spellings, sqlite3_bind_parameter_index(scan->spellings, name),
                     values[i]);
  }
  return scan->spellings;
}

static sqlite3_stmt *choose_keys(Call *call, const Scan *scan, int plan, sqlite3_value **values) {
  const Shape *shape = scan->shape;
  if (plan & BY_ROWID && !shape->keyed_by_rowid) {
    return query(call, SQL(asof_key_of_entry), "iv", shape->table_id, values[0]);
  }
  if (!scan->same_key || !(plan & (BY_KEY | BY_ROWID))) return every_key(call, scan);
  if (plan & BY_ROWID) return query(call, SQL(asof_rowid_key), "v", values[0]);
  return keys_by_terms(call, scan, plan, values);
}

void scan_start(Call *call, Scan *scan, sqlite3_int64 point, int plan, sqlite3_value **values) {
  if (point != scan->point) {
    scan->point = point;
    place_cells(scan);
  }
  scan->keys = choose_keys(call, scan, plan, values);
}

/* Entries come newest first, so the first value found for a cell is its latest. */
static void take_values(Call *call, Scan *scan) {
  const Cursor *entry = &scan->cursor;
  for (int i = 0; i < scan->shape->table.column_count; i++) {
    PastCell *cell = &scan->cells[i];
    if (cell->value || !cell->place || entry->seq <= cell->place->since) continue;
    if (cursor_holds(entry, cell->place))
      value_keep(call, &cell->value, cursor_value(entry, cell->place));
  }
}

static void skip_to_unknown_cells(Call *call, Scan *scan) {
  Cleanup *mark = call->cleanups;
  int width = scan->shape->table.column_count, count = 0;
  const Place **wanted = (const Place **)call_alloc(call, (size_t)width * sizeof(Place *));
  for (int i = 0; wanted && i < width; i++) {
    const PastCell *cell = &scan->cells[i];
    if (cell->place && !cell->value) wanted[count++] = cell->place;
  }
  cursor_skip(call, &scan->cursor, wanted, count);
  call_unwind(call, mark);
}

/* Reads back to the last change that holds the whole row. Returns whether the key had a row. */
static bool rebuild_row(Call *call, Scan *scan) {
  Cursor *entry = &scan->cursor;
  bool own_rowid = scan->shape->keyed_by_rowid && scan->same_key &&
                   sqlite3_column_type(scan->keys, 0) == SQLITE_INTEGER;
  clear_row(scan);
  cursor_seek(call, entry, sqlite3_column_value(scan->keys, 0), scan->point);
  for (bool newest = true; cursor_step(call, entry) && !op_ends_row(entry->op); newest = false) {
    if (newest) scan->rowid = own_rowid ? sqlite3_column_int64(scan->keys, 0) : entry->seq;
    take_values(call, scan);
    if (op_holds_row(entry->op) && entry->is_head) return call_ok(call);
    if (cursor_should_skip(entry)) skip_to_unknown_cells(call, scan);
  }
  return false;
}

bool scan_next(Call *call, Scan *scan) {
  while (query_row(call, scan->keys)) {
    if (rebuild_row(call, scan)) return true;
  }
  return false;
}

sqlite3_value *scan_value(const Scan *scan, int column) {
  return scan->cells[column].value;
}

sqlite3_int64 scan_rowid(const Scan *scan) {
  return scan->rowid;
}
