#include "query/asof/scan.h"

#include <string.h>

#include "base/query.h"

/* The columns of the template entries_of_row. */
enum { SEQ, OP, PART, MASK_BITS, OLD_KEY, SLOT_0 };

/* Where the log keeps a column's values at the point, and the present row's. */
typedef struct AsofCell {
  bool recorded;
  int part, slot;
  sqlite3_int64 since;
  sqlite3_value *value;
} AsofCell;

struct Scan {
  const Shape *shape;
  AsofCell *fields;
  bool same_key;       /* at the point, rows were logged under the key that the table has now */
  sqlite3_int64 point; /* that `fields` is for; -1 at first */
  sqlite3_stmt *entries, *spellings;
  sqlite3_stmt *keys; /* gives the keys that may have a row */
  sqlite3_int64 rowid;
};

static void clear_row(void *resource) {
  Scan *scan = resource;
  for (int i = 0; i < scan->shape->column_count; i++) {
    sqlite3_value_free(scan->fields[i].value);
    scan->fields[i].value = NULL;
  }
}

Scan *scan_new(Call *call, const Shape *shape) {
  Scan *scan = call_alloc(call, sizeof *scan);
  AsofCell *fields = call_alloc(call, (size_t)shape->column_count * sizeof(AsofCell));
  if (!scan || !fields) return NULL;
  *scan = (Scan){.shape = shape, .fields = fields, .point = -1};
  call_defer(call, clear_row, scan);
  scan->entries = query(call, SQL(entries_of_row), "");
  if (shape->spelling_sql) scan->spellings = query_sql(call, shape->spelling_sql);
  return call_ok(call) ? scan : NULL;
}

/* The index of a column, or -1. Places are mostly in the table's order, so `guess` mostly holds. */
static int find_column(const Shape *shape, const char *name, int guess) {
  for (int i = 0; i < shape->column_count; i++) {
    int column = (guess + i) % shape->column_count;
    if (sqlite3_stricmp(shape->columns[column], name) == 0) return column;
  }
  return -1;
}

static void place_fields(Call *call, Scan *scan) {
  enum { PLACE_NAME, PLACE_PART, PLACE_SLOT, PLACE_SINCE };
  const Shape *shape = scan->shape;
  Cleanup *mark = call->cleanups;
  clear_row(scan);
  memset(scan->fields, 0, (size_t)shape->column_count * sizeof(AsofCell));
  bool had_single_key = false;
  sqlite3_stmt *stmt = query(call, SQL(asof_places), "ii", shape->table_id, scan->point);
  for (int column = 0; query_row(call, stmt);) {
    int slot = sqlite3_column_int(stmt, PLACE_SLOT);
    had_single_key |= slot == KEY_SLOT;
    column = find_column(shape, query_column(call, stmt, PLACE_NAME), column + 1);
    if (column < 0) continue;
    scan->fields[column] = (AsofCell){true, sqlite3_column_int(stmt, PLACE_PART), slot,
                                      sqlite3_column_int64(stmt, PLACE_SINCE), NULL};
  }
  call_unwind(call, mark);

  scan->same_key = shape->key_width == 1 || !had_single_key;
  for (int i = 0; i < shape->key_width; i++) {
    const AsofCell *field = &scan->fields[shape->key[i].column];
    scan->same_key &= field->recorded && (field->slot == KEY_SLOT) == (shape->key_width == 1);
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
    place_fields(call, scan);
  }
  scan->keys = choose_keys(call, scan, plan, values);
}

/* Entries come newest first, so the first word on a cell stands. */
static void read_entry(Call *call, Scan *scan) {
  sqlite3_stmt *entry = scan->entries;
  sqlite3_int64 seq = sqlite3_column_int64(entry, SEQ);
  bool whole = sqlite3_column_int(entry, OP) > 0;
  int part = sqlite3_column_int(entry, PART);
  sqlite3_uint64 mask = (sqlite3_uint64)sqlite3_column_int64(entry, MASK_BITS);
  for (int i = 0; i < scan->shape->column_count; i++) {
    AsofCell *field = &scan->fields[i];
    if (field->value || !field->recorded || field->part != part || seq <= field->since) continue;
    if (!whole && !(mask >> field->slot & 1)) continue;
    field->value = sqlite3_value_dup(sqlite3_column_value(entry, SLOT_0 + field->slot));
    if (!field->value) call_fail(call, SQLITE_NOMEM, "out of memory");
  }
}

/* Reads back to the last change that holds the whole row. Returns whether the key had a row. */
static bool rebuild_row(Call *call, Scan *scan) {
  sqlite3_stmt *entry = scan->entries;
  bool own_rowid = scan->shape->keyed_by_rowid && scan->same_key &&
                   sqlite3_column_type(scan->keys, 0) == SQLITE_INTEGER;
  clear_row(scan);
  query_bind(call, entry, "ivi", scan->shape->table_id, sqlite3_column_value(scan->keys, 0),
             scan->point);
  for (bool newest = true; query_row(call, entry); newest = false) {
    int op = sqlite3_column_int(entry, OP);
    if (op < 0) break;
    if (newest) scan->rowid = sqlite3_column_int64(own_rowid ? scan->keys : entry, 0);
    read_entry(call, scan);
    if (op > 0 && sqlite3_column_int(entry, PART) == 0) return call_ok(call);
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
  return scan->fields[column].value;
}

sqlite3_int64 scan_rowid(const Scan *scan) {
  return scan->rowid;
}
