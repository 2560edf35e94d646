#include "forget/spans.h"

#include <stdint.h>
#include <stdlib.h>

#include "capture/describe.h"
#include "scope/events.h"

static void append_bytes(sqlite3_str *out, const unsigned char *bytes, int size, bool fold) {
  for (int i = 0; i < size; i++) {
    if (bytes[i] == 0 || bytes[i] == '%' || bytes[i] == ',') {
      sqlite3_str_appendf(out, "%%%02x", bytes[i]);
    } else {
      bool upper = fold && bytes[i] >= 'A' && bytes[i] <= 'Z';
      sqlite3_str_appendchar(out, 1, (char)(upper ? bytes[i] - 'A' + 'a' : bytes[i]));
    }
  }
}

/* Spells a value as it compares under that affinity and collation, and converts it in doing so. */
static void append_comparable(Call *call, sqlite3_str *out, sqlite3_value *value, Affinity affinity,
                              const char *collation) {
  int type =
      affinity >= AFFINITY_NUMERIC ? sqlite3_value_numeric_type(value) : sqlite3_value_type(value);
  if (type == SQLITE_BLOB) {
    sqlite3_str_appendall(out, ",b");
    const unsigned char *bytes = sqlite3_value_blob(value);
    append_bytes(out, bytes, bytes ? sqlite3_value_bytes(value) : 0, false);
  } else if (type == SQLITE_TEXT || affinity == AFFINITY_TEXT) {
    const unsigned char *text = sqlite3_value_text(value);
    if (!text) call_out_of_memory(call);
    int size = text ? sqlite3_value_bytes(value) : 0;
    while (size > 0 && text[size - 1] == ' ' && sqlite3_stricmp(collation, "RTRIM") == 0) size--;
    sqlite3_str_appendall(out, ",t");
    append_bytes(out, text, size, sqlite3_stricmp(collation, "NOCASE") == 0);
  } else if (type == SQLITE_INTEGER ||
             (double)sqlite3_value_int64(value) == sqlite3_value_double(value)) {
    sqlite3_str_appendf(out, ",%lld", sqlite3_value_int64(value));
  } else {
    sqlite3_str_appendf(out, ",%!.17g", sqlite3_value_double(value));
  }
}

const char *key_as_text(Call *call, sqlite3_value *key) {
  sqlite3_str *out = sqlite3_str_new(call->db);
  if (call_ok(call)) append_comparable(call, out, key, AFFINITY_NONE, "");
  return call_take(call, out);
}

static const char *collation_in(const Index *index, const Column *column) {
  for (int i = 0; i < index->term_count; i++) {
    if (index->terms[i].column == column) return index->terms[i].collation;
  }
  return NULL;
}

/* A foreign key needs a UNIQUE index that has the column's own collation. */
static const char *collation_of(const Table *table, const Column *column) {
  const char *found = collation_in(&table->key, column);
  for (const Index *index = table->uniques; index && !found; index = index->next)
    found = collation_in(index, column);
  return found && column->collated ? found : "";
}

static int by_values_and_time(const void *first, const void *second) {
  const Span *a = first, *b = second;
  int order = strcmp(a->values, b->values);
  return order ? order : (a->first > b->first) - (a->first < b->first);
}

void spans_sort(Spans spans) {
  if (spans.count > 0) qsort(spans.all, (size_t)spans.count, sizeof(Span), by_values_and_time);
}

int spans_find(Spans spans, const char *values) {
  int low = 0;
  for (int high = spans.count; low < high;) {
    int middle = low + (high - low) / 2;
    if (strcmp(spans.all[middle].values, values) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < spans.count && strcmp(spans.all[low].values, values) == 0 ? low : spans.count;
}

/* The row that is being read, and where its spans go. */
typedef struct SpanReader {
  End *end;
  const Stay *stay; /* NULL to read every row */
  const Spans *wanted;
  Spans *spans;
  sqlite3_str *text;
  sqlite3_value *key, **cells; /* copies; a cell is NULL while the row has no value for it */
  int count;
} SpanReader;

static void clear_cells(const SpanReader *reader) {
  for (int i = 0; reader->cells && i < reader->count; i++) {
    sqlite3_value_free(reader->cells[i]);
    reader->cells[i] = NULL;
  }
}

static void free_span_reader(void *resource) {
  const SpanReader *reader = resource;
  clear_cells(reader);
  sqlite3_free((void *)reader->cells);
  sqlite3_value_free(reader->key);
  sqlite3_free(sqlite3_str_finish(reader->text));
}

/* Adds a span for what the row now has in the reader. Returns it, or NULL if there is none. */
static Span *add_span(Call *call, const SpanReader *reader, Span span) {
  const Table *parent = reader->end->parent;
  sqlite3_value **cell = reader->cells;
  sqlite3_str_reset(reader->text);
  for (const Name *name = reader->end->parent_columns.first; name; name = name->next, cell++) {
    if (!*cell || sqlite3_value_type(*cell) == SQLITE_NULL) return NULL;
    const Column *column = table_column(parent, name->text);
    append_comparable(call, reader->text, *cell, column->affinity, collation_of(parent, column));
  }
  const char *values = sqlite3_str_value(reader->text);
  if (!values || sqlite3_str_errcode(reader->text)) call_out_of_memory(call);
  if (!values || !call_ok(call)) return NULL;
  if (reader->wanted && spans_find(*reader->wanted, values) == reader->wanted->count) return NULL;

  Spans *spans = reader->spans;
  span.values = call_copy(call, values, strlen(values));
  span.key = reader->stay ? NULL : call_copy_value(call, reader->key);
  Span *all = call_grow(call, spans->all, spans->count, sizeof span);
  if (!all || !call_ok(call)) return NULL;
  spans->all = all;
  all[spans->count] = span;
  return &all[spans->count++];
}

static void read_logged_spans(Call *call, SpanReader *reader) {
  enum { KEY, CHANGE, OP, COLUMN, VALUE };
  const Stay *stay = reader->stay;
  End *end = reader->end;
  if (!end->logged) end->logged = query(call, stay ? SQL(cells_of_stay) : SQL(cells_by_row), "");
  sqlite3_stmt *cells = end->logged;
  Cleanup *mark = call->cleanups;
  const char *columns = json_of_names(call, end->columns);
  if (stay) {
    query_bind(call, cells, "itvii", end->subject->table_id, columns, stay->key, stay->first,
               stay->last);
  } else {
    query_bind(call, cells, "it", end->subject->table_id, columns);
  }
  call_unwind(call, mark);
  Span span = {0};
  for (sqlite3_int64 change = 0; query_row(call, cells);) {
    sqlite3_value *key = sqlite3_column_value(cells, KEY);
    bool same_row = reader->key && value_same(call, key, reader->key);
    span.last = same_row ? sqlite3_column_int64(cells, CHANGE) : INT64_MAX;
    if (span.last != change) add_span(call, reader, span);
    if (!same_row) {
      value_keep(call, &reader->key, key);
      clear_cells(reader);
      span.stay = stay ? stay->first : 0;
    }
    change = sqlite3_column_int64(cells, CHANGE);
    Op op = (Op)sqlite3_column_int(cells, OP);
    /* A parent was there before its baseline, and its children may have been tracked earlier. */
    span.first = stay && op == OP_BASELINE ? span.stay : change;
    if (op_ends_row(op)) {
      clear_cells(reader);
      span.stay = change + 1;
    }
    const char *column = query_peek(call, cells, COLUMN).start;
    sqlite3_value **cell = reader->cells;
    for (const Name *name = end->columns.first; name; name = name->next, cell++) {
      if (sqlite3_stricmp(name->text, column) == 0)
        value_keep(call, cell, sqlite3_column_value(cells, VALUE));
    }
  }
  span.last = INT64_MAX;
  add_span(call, reader, span);
}

/* History cannot say since when a live row has had its values. So a parent counts for all of its
 * stay, and a child from now on. */
static void read_live_spans(Call *call, SpanReader *reader) {
  End *end = reader->end;
  const Stay *stay = reader->stay;
  if (!end->live) {
    Fields *fields = describe_rows(call, end->subject->tracking);
    for (const Name *name = end->columns.first; name; name = name->next)
      field_identifier(call, fields_add(call, fields, FIELD(wanted)), FIELD(name), name->text);
    end->live = query_for(call, stay ? SQL(values_of_row) : SQL(values_of_rows), fields);
  }
  query_bind(call, end->live, stay ? "v" : "", stay ? stay->key : NULL);
  Span span = {.first = stay ? stay->first : newest_seq(call) + 1, .last = INT64_MAX};
  while (query_row(call, end->live)) {
    value_keep(call, &reader->key, sqlite3_column_value(end->live, 0));
    for (int i = 0; i < reader->count; i++)
      value_keep(call, &reader->cells[i], sqlite3_column_value(end->live, i + 1));
    Span *added = add_span(call, reader, span);
    if (added && !stay) {
      added->stay =
          query_int(call, SQL(start_of_present_stay), "iv", end->subject->table_id, reader->key);
    }
  }
}

/* Whether history has what the table holds in those columns. */
static bool history_has(const End *end) {
  const Tracking *tracking = end->subject->tracking;
  for (const Name *name = end->columns.first; name; name = name->next) {
    if (!describe_is_readable(tracking, table_column_index(tracking->table, name->text)))
      return false;
  }
  return tracking->tracked;
}

static void read_spans(Call *call, End *end, const Stay *stay, const Spans *wanted, Spans *spans) {
  SpanReader reader = {end, stay, wanted, spans, .text = sqlite3_str_new(call->db)};
  for (const Name *name = end->columns.first; name; name = name->next) reader.count++;
  reader.cells = (sqlite3_value **)zalloc((size_t)reader.count * sizeof(sqlite3_value *));
  if (!reader.cells) call_out_of_memory(call);
  if (call_ok(call) && end->subject->table_id) read_logged_spans(call, &reader);
  if (call_ok(call) && !history_has(end) && (!stay || stay->last == INT64_MAX))
    read_live_spans(call, &reader);
  free_span_reader(&reader);
}

void spans_of_parent(Call *call, End *end, const Stay *stay, Spans *spans) {
  int before = spans->count;
  read_spans(call, end, stay, NULL, spans);
  /* A row that names the key of one that is gone still means that one, if none has had it since. */
  if (spans->count > before && stay->is_latest && table_has_key(end->parent, end->columns))
    spans->all[spans->count - 1].last = INT64_MAX;
}

Spans spans_of_children(Call *call, End *end, const Spans *wanted) {
  Spans spans = {0};
  read_spans(call, end, NULL, wanted, &spans);
  spans_sort(spans);
  return spans;
}
