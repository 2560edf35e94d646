#include "query/asof/asof.h"

#include "capture/subject.h"

/* Each multiplies the ways in which history may have spelt a composite key. */
enum { MAX_UNTYPED_TERMS = 4 };

/* Appends the column's type and collation. */
static void append_traits(Call *call, sqlite3_str *sql, const Table *table, const Column *column) {
  const char *type = NULL, *collation = NULL;
  if (!call_ok(call) || !call_check(call, sqlite3_table_column_metadata(
                                              call->db, call->schema, table->name, column->name,
                                              &type, &collation, NULL, NULL, NULL))) {
    return;
  }
  /* Outside a STRICT table, ANY would convert text to numbers. */
  bool any = column->affinity == AFFINITY_NONE && sqlite3_stricmp(type, "ANY") == 0;
  if (type && *type && !any) sqlite3_str_appendf(sql, " \"%w\"", type);
  if (column->collated) sqlite3_str_appendf(sql, " COLLATE \"%w\"", collation);
}

static const char *free_name(Call *call, Names taken, const char *name) {
  while (call_ok(call) && names_have(taken, name)) name = call_printf(call, "_%s_", name);
  return name;
}

/* `table` is NULL if only its history is left. */
static const char *declare(Call *call, const Table *table, Names columns, bool has_point) {
  sqlite3_str *sql = sqlite3_str_new(call->db);
  int i = 0;
  for (const Name *column = columns.first; column; column = column->next, i++) {
    sqlite3_str_appendf(sql, "%s\"%w\"", i ? ", " : "", column->text);
    if (table) append_traits(call, sql, table, &table->columns[i]);
  }
  const char *own = call_take(call, sql);
  if (has_point) return call_printf(call, "CREATE TABLE x(%s)", own);

  /* An OR drops the rows that it has seen, so one row at two points must count as two. */
  const char *point = free_name(call, columns, "as_of"), *rowid = free_name(call, columns, "rowid");
  return call_printf(
      call, "CREATE TABLE x(%s, %s HIDDEN, %s INTEGER HIDDEN, PRIMARY KEY (%s, %s)) WITHOUT ROWID",
      own, point, rowid, point, rowid);
}

static void read_key(Shape *shape, const Table *table) {
  int untyped = 0;
  for (int i = 0; i < table->key.term_count; i++) {
    const Column *column = table->key.terms[i].column;
    shape->key[i] = (KeyTerm){(int)(column - table->columns), column->affinity};
    untyped += column->affinity == AFFINITY_NONE;
  }
  shape->key_width = untyped > MAX_UNTYPED_TERMS ? 0 : table->key.term_count;
  shape->keyed_by_rowid = table->rowid && !table->rowid_is_apart;
}

static void keep_columns(Call *keeper, Shape *shape, Names columns) {
  int count = 0;
  for (const Name *column = columns.first; column; column = column->next) count++;
  Table *table = &shape->table;
  table->columns = call_alloc(keeper, (size_t)count * sizeof(Column));
  for (const Name *column = columns.first; column && table->columns; column = column->next) {
    table->columns[table->column_count++].name = call_printf(keeper, "%s", column->text);
  }
}

/* The columns that a table had when it was dropped. The excluded ones come last. */
static Names last_columns(Call *call, sqlite3_int64 table_id, const char *name) {
  Names columns = {0};
  const Place *places = registry_places(call, table_id, name);
  for (int excluded = 0; excluded < 2; excluded++) {
    for (const Place *place = places; place; place = place->next) {
      if (place->open && (place->treatment == TREAT_EXCLUDE) == excluded)
        names_add(call, &columns, place->name);
    }
  }
  return columns;
}

static void read_subject(Call *call, Call *keeper, Shape *shape, const Subject *subject,
                         bool has_point) {
  const Table *table = subject->tracking ? subject->tracking->table : NULL;
  shape->name =
      call_printf(keeper, "%s", query_text(call, SQL(name_of_table), "i", subject->table_id));
  Names columns = {0};
  if (table) {
    for (int i = 0; i < table->column_count; i++) names_add(call, &columns, table->columns[i].name);
    read_key(shape, table);
  } else {
    columns = last_columns(call, subject->table_id, shape->name);
  }
  keep_columns(keeper, shape, columns);
  int room = sqlite3_limit(call->db, SQLITE_LIMIT_COLUMN, -1) - 2; /* for the hidden ones */
  if (!has_point && shape->table.column_count > room) {
    call_error(call,
               "the table has %d columns, and the limit with no point is %d; give a seq or a time",
               shape->table.column_count, room);
  }
  shape->table_id = subject->table_id;
  shape->schema = keeper->schema = call_printf(keeper, "%s", call->schema);
  shape->declaration = call_printf(keeper, "%s", declare(call, table, columns, has_point));
  if (shape->key_width > 1) {
    shape->spelling_sql = template_render(keeper, SQL(asof_spellings), subject->description);
  }
}

Shape shape_read(Call *keeper, const char *name, bool has_point) {
  Shape shape = {0};
  if (!call_ok(keeper)) return shape;
  Call call = call_start(keeper->conn);
  const Subject *subject = subject_open(&call, name);
  if (subject) read_subject(&call, keeper, &shape, subject, has_point);
  if (!call_ok(&call)) call_fail(keeper, call.rc, "%s", call.error ? call.error : "out of memory");
  call_finish(&call);
  return shape;
}
