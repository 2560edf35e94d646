#include "undo/write.h"

#include "capture/describe.h"
#include "schema/expression.h"

/* Preparing a write compiles the table's triggers, so each set of columns is prepared once. */
typedef struct Prepared {
  struct Prepared *next;
  sqlite3_stmt *stmt;
  char signature[];
} Prepared;

typedef struct ForeignKey {
  const char *other;                      /* the table at its other end */
  sqlite3_int64 other_id;                 /* 0 if it is not tracked */
  Names from, to;                         /* the child's columns, and the parent's */
  bool follows;                           /* a child follows a change of its parent's key */
  sqlite3_stmt *has_child, *lacks_parent; /* the first where this table is the parent, the second
                                             where it is the child */
  struct ForeignKey *next;
} ForeignKey;

typedef struct Writer {
  bool overrides_conflicts; /* the table's ON CONFLICT clause could evict a row or drop a write */
  Prepared *prepared;
  ForeignKey *foreign_keys;
} Writer;

static void free_prepared(void *resource) {
  Writer *writer = resource;
  while (writer->prepared) {
    Prepared *prepared = writer->prepared;
    writer->prepared = prepared->next;
    sqlite3_finalize(prepared->stmt);
    sqlite3_free(prepared);
  }
}

/* Describes how history names the rows of the table at a foreign key's other end. Returns its
 * shape, or NULL if it is not tracked. */
static const Table *describe_other(Call *call, Fields *fields, ForeignKey *key,
                                   bool foreign_keys_on) {
  const char *name = key->other;
  bool tracked = false;
  sqlite3_int64 id = registry_find(call, name, &tracked);
  const Tracking *other = tracked ? registry_open(call, name) : NULL;
  field_identifier(call, fields, FIELD(other), name);
  field_flag(call, fields, FIELD(other_tracked), other != NULL);
  field_flag(call, fields, FIELD(spares_orphans), other && !foreign_keys_on);
  if (!other) return NULL;
  const Fields *description = describe_rows(call, other);
  key->other_id = id;
  field_int(call, fields, FIELD(other_id), id);
  field_text(call, fields, FIELD(child_key), template_render(call, SQL(key_of_child), description));
  field_text(call, fields, FIELD(parent_key),
             template_render(call, SQL(key_of_parent), description));
  return other->table;
}

/* Describes one foreign key, from the rows of the template foreign_keys. Returns whether `stmt`
 * then stands on the first row of another. */
static bool add_foreign_key(Call *call, UndoTable *table, sqlite3_stmt *stmt,
                            bool foreign_keys_on) {
  enum { CHILD, ID, PARENT, FROM, TO, CASCADES };
  const char *name = table->tracking->table->name;
  const char *child = query_column(call, stmt, CHILD), *parent = query_column(call, stmt, PARENT);
  int id = sqlite3_column_int(stmt, ID);
  bool is_child = sqlite3_stricmp(child, name) == 0, is_parent = sqlite3_stricmp(parent, name) == 0;
  ForeignKey *key = call_alloc(call, sizeof *key);
  if (!key) return false;
  *key = (ForeignKey){.other = is_child ? parent : child,
                      .follows = foreign_keys_on && sqlite3_column_int(stmt, CASCADES),
                      .next = table->writer->foreign_keys};

  Fields *fields = describe_rows(call, table->tracking);
  const Table *other = describe_other(call, fields, key, foreign_keys_on);
  field_flag(call, fields, FIELD(to_self), is_child && is_parent);
  bool more = true, sound = true;
  for (; more && id == sqlite3_column_int(stmt, ID) &&
         sqlite3_stricmp(child, query_column(call, stmt, CHILD)) == 0;
       more = query_row(call, stmt)) {
    Fields *pair = fields_add(call, fields, FIELD(pairs));
    const char *from = query_column(call, stmt, FROM), *to = query_column(call, stmt, TO);
    field_identifier(call, pair, FIELD(from), from);
    field_text(call, pair, FIELD(from_text), call_printf(call, "%Q", from));
    field_identifier(call, pair, FIELD(to), to);
    names_add(call, &key->to, to);
    names_add(call, &key->from, from);
    sound &= to != NULL;
  }
  if (!sound || !call_ok(call)) return more;
  field_flag(call, fields, FIELD(to_key), other && table_has_key(other, key->to));
  if (is_parent) key->has_child = query_for(call, SQL(has_child), fields);
  if (is_child) key->lacks_parent = query_for(call, SQL(lacks_parent), fields);
  table->writer->foreign_keys = key;
  return more;
}

void writer_open(Call *call, UndoTable *table, bool foreign_keys_on) {
  const char *name = table->tracking->table->name;
  table->writer = call_alloc(call, sizeof(Writer));
  if (!table->writer || !call_defer(call, free_prepared, table->writer)) return;
  table->writer->overrides_conflicts =
      expression_mentions(query_text(call, SQL(table_definition), "t", name), "CONFLICT");
  sqlite3_stmt *keys = query(call, SQL(foreign_keys), "tt", call->schema, name);
  for (bool more = query_row(call, keys); more;)
    more = add_foreign_key(call, table, keys, foreign_keys_on);
}

Values values_new(Call *call, const UndoTable *table) {
  return (Values)call_alloc(
      call, ((size_t)table->tracking->table->column_count + 1) * sizeof(sqlite3_value *));
}

static sqlite3_stmt *prepare_for_columns(Call *call, const UndoTable *table, Sql name,
                                         Values values, const char *signature) {
  const Table *shape = table->tracking->table;
  Fields *fields = describe_rows(call, table->tracking);
  field_flag(call, fields, FIELD(overrides_conflicts), table->writer->overrides_conflicts);
  for (int i = 0, parameter = 1; values && i <= shape->column_count; i++) {
    if (!values[i]) continue;
    Fields *assigned = fields_add(call, fields, FIELD(assigned));
    field_identifier(call, assigned, FIELD(name),
                     i < shape->column_count ? shape->columns[i].name : shape->rowid);
    field_int(call, assigned, FIELD(parameter), ++parameter);
  }
  const char *sql = template_render(call, name, fields);
  size_t size = strlen(signature) + 1;
  Prepared *prepared = call_ok(call) ? zalloc(sizeof *prepared + size) : NULL;
  if (!prepared) {
    call_out_of_memory(call);
    return NULL;
  }
  memcpy(prepared->signature, signature, size);
  prepared->next = table->writer->prepared;
  table->writer->prepared = prepared;
  call_check(call, sqlite3_prepare_v2(call->db, sql, -1, &prepared->stmt, NULL));
  return prepared->stmt;
}

/* Steps a statement once with the row's key, and returns whether it gave a row. */
static bool step_for(Call *call, sqlite3_stmt *stmt, const Row *row, Values values) {
  query_bind(call, stmt, "v", row->key);
  int count = row->table->tracking->table->column_count;
  for (int i = 0, parameter = 1; values && i <= count; i++) {
    if (values[i]) query_bind_value(call, stmt, ++parameter, values[i]);
  }
  bool found = query_row(call, stmt);
  sqlite3_reset(stmt);
  return found;
}

/* Runs the template `name` for the row, and for the columns that have a value. */
static bool run_for_row(Call *call, const Row *row, Sql name, Values values) {
  if (!call_ok(call)) return false;
  Cleanup *mark = call->cleanups;
  sqlite3_str *builder = sqlite3_str_new(call->db);
  sqlite3_str_appendall(builder, sql_name(name));
  for (int i = 0; values && i <= row->table->tracking->table->column_count; i++) {
    sqlite3_str_appendchar(builder, 1, values[i] ? '1' : '0');
  }
  const char *signature = call_take(call, builder);
  const Prepared *prepared = row->table->writer->prepared;
  while (prepared && strcmp(prepared->signature, signature) != 0) prepared = prepared->next;
  sqlite3_stmt *stmt =
      prepared ? prepared->stmt : prepare_for_columns(call, row->table, name, values, signature);
  call_unwind(call, mark);
  return step_for(call, stmt, row, values);
}

bool has_any_value(const Row *row, Values values) {
  for (int i = 0; values && i <= row->table->tracking->table->column_count; i++) {
    if (values[i]) return true;
  }
  return false;
}

/* A broken constraint undoes only its statement, so the undo can go on. RAISE(ROLLBACK) ends it. */
static const char *try_write(Call *call, const Row *row, Sql name, Values values) {
  run_for_row(call, row, name, values);
  bool refused = (call->rc & 0xff) == SQLITE_CONSTRAINT || call->rc == SQLITE_MISMATCH;
  if (!refused || sqlite3_get_autocommit(call->db)) return NULL;
  return call_printf(call, "cannot be put back (%s)", call_take_error(call));
}

static const char WRITE_IGNORED[] = "cannot be put back (a trigger or a rule ignores the write)";

bool row_exists(Call *call, const Row *row) {
  return run_for_row(call, row, SQL(row_exists), NULL);
}

bool row_differs(Call *call, const Row *row, Values values) {
  return has_any_value(row, values) && run_for_row(call, row, SQL(row_differs), values);
}

const char *row_update(Call *call, const Row *row, Values values) {
  if (!has_any_value(row, values)) return NULL;
  const char *problem = try_write(call, row, SQL(undo_update), values);
  if (problem || sqlite3_changes(call->db) > 0) return problem;
  return row_differs(call, row, values) ? WRITE_IGNORED : NULL;
}

const char *row_insert(Call *call, const Row *row, Values values) {
  if (!has_any_value(row, values))
    return "cannot be put back (history has no value for any column that the table has now)";
  const char *problem = try_write(call, row, SQL(undo_insert), values);
  if (problem && row->table->tracking->table->rowid_is_apart &&
      !try_write(call, row, SQL(free_rowid), NULL) && sqlite3_changes(call->db) > 0) {
    problem = try_write(call, row, SQL(undo_insert), values);
  }
  return problem || sqlite3_changes(call->db) > 0 ? problem : WRITE_IGNORED;
}

const char *row_delete(Call *call, const Row *row) {
  const char *problem = try_write(call, row, SQL(undo_delete), NULL);
  if (problem || sqlite3_changes(call->db) > 0) return problem;
  return row_exists(call, row) ? WRITE_IGNORED : NULL;
}

void row_write(Call *call, const Row *row, Op op, Values values) {
  run_for_row(call, row,
              op == OP_INSERT   ? SQL(undo_insert)
              : op == OP_DELETE ? SQL(undo_delete)
                                : SQL(undo_update),
              op == OP_DELETE ? NULL : values);
}

/* Starts has_child or lacks_parent, and returns whether it stands on a row. */
static bool finds_relative(Call *call, sqlite3_stmt *stmt, const Row *row, sqlite3_int64 since) {
  query_bind(call, stmt, sqlite3_bind_parameter_count(stmt) > 1 ? "vi" : "v", row->key, since);
  return query_row(call, stmt);
}

static bool has_value_for(const Row *row, Values values, Names columns) {
  for (const Name *name = columns.first; name; name = name->next) {
    int index = plan_column(row->table, name->text);
    if (index >= 0 && values[index]) return true;
  }
  return false;
}

Child row_find_child(Call *call, const Row *row, const ChildSearch *search) {
  enum { KEY, SEQ };
  Child found = {0};
  for (const ForeignKey *key = row->table->writer->foreign_keys; key && !found.table;
       key = key->next) {
    if (!key->has_child) continue;
    if (search->values && (key->follows || !has_value_for(row, search->values, key->to))) continue;
    bool more = finds_relative(call, key->has_child, row, search->since);
    while (more && search->excuses &&
           search->excuses(call, search->plan, key->other_id,
                           sqlite3_column_value(key->has_child, KEY))) {
      more = query_row(call, key->has_child);
    }
    if (more) found = (Child){key->other, sqlite3_column_int64(key->has_child, SEQ)};
    sqlite3_reset(key->has_child);
  }
  return found;
}

bool table_has_parents(const UndoTable *table) {
  const ForeignKey *key = table->writer->foreign_keys;
  while (key && !key->lacks_parent) key = key->next;
  return key != NULL;
}

const char *row_missing_parent(Call *call, const Row *row, Values values, sqlite3_int64 since) {
  for (const ForeignKey *key = row->table->writer->foreign_keys; key; key = key->next) {
    if (!key->lacks_parent || !has_value_for(row, values, key->from)) continue;
    bool missing = finds_relative(call, key->lacks_parent, row, since);
    sqlite3_reset(key->lacks_parent);
    if (missing) return key->other;
  }
  return NULL;
}
