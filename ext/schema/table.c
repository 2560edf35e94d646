#include "schema/table.h"

#include "schema/expression.h"

const char *table_locate(Call *call, const char *name, bool (*exists)(Call *, const char *name)) {
  Names databases = database_names(call);
  for (const Name *database = databases.first; database; database = database->next) {
    call->schema = database->text;
    if (exists(call, name)) return name;
  }
  for (const Name *database = databases.first; database; database = database->next) {
    size_t length = strlen(database->text);
    if (sqlite3_strnicmp(name, database->text, (int)length) != 0 || name[length] != '.') continue;
    call->schema = database->text;
    if (exists(call, name + length + 1)) return name + length + 1;
  }
  call->schema = "main";
  return NULL;
}

typedef struct TableKind {
  const char *name; /* NULL if there is no such table or view */
  const char *kind; /* as in PRAGMA table_list */
  bool without_rowid, strict;
} TableKind;

/* The options follow the parenthesis that closes the list of columns. */
static void read_table_options(TableKind *table, const char *definition) {
  Token token = token_first(definition), last;
  while (token.length > 0 && !token_is(token, "(")) token = token_next(token);
  do token = expression_end(token_next(token), &last);
  while (token_is(token, ","));
  for (; token.length > 0; token = token_next(token)) {
    table->without_rowid |= token_is(token, "WITHOUT");
    table->strict |= token_is(token, "STRICT");
  }
}

/* Stands on the table's name and definition, if it is surely no view, virtual table or shadow
 * table. A shadow table's name starts with that of its virtual table and an underscore. */
static sqlite3_stmt *find_ordinary_table(Call *call, const char *name) {
  if (!call_ok(call)) return NULL;
  for (const char *end = name; (end = strchr(end, '_')); end++) {
    const Text owner = {name, (size_t)(end - name)};
    if (query_int(call, SQL(is_virtual_table), "s", owner)) return NULL;
  }
  sqlite3_stmt *stmt = query(call, SQL(ordinary_table), "k", name);
  return query_row(call, stmt) ? stmt : NULL;
}

static TableKind find_table_kind(Call *call, const char *name) {
  enum { NAME, KIND, WITHOUT_ROWID, STRICT };
  TableKind table = {0};
  sqlite3_stmt *stmt = find_ordinary_table(call, name);
  if (stmt) {
    table = (TableKind){.name = query_column(call, stmt, NAME), .kind = "table"};
    const char *definition = query_column(call, stmt, 1);
    if (definition) read_table_options(&table, definition);
  } else if (query_row(call, stmt = query(call, SQL(table_kind), "tt", call->schema, name))) {
    table = (TableKind){query_column(call, stmt, NAME), query_column(call, stmt, KIND),
                        sqlite3_column_int(stmt, WITHOUT_ROWID), sqlite3_column_int(stmt, STRICT)};
  }
  sqlite3_reset(stmt);
  return table;
}

bool table_exists(Call *call, const char *name) {
  return query_int(call, SQL(has_table), "k", name) ||
         query_text(call, SQL(table_kind), "tt", call->schema, name);
}

void table_fail_missing(Call *call, const char *name) {
  if (!call_ok(call)) return;
  const char *bare = sqlite3_strlike("temp.%", name, 0) == 0 ? name + strlen("temp.") : name;
  if (query_text(call, SQL(table_kind), "tt", "temp", bare)) {
    call_error(call, "\"%s\" is temporary, and has no history; use a table in a file", name);
  }
  call_error(call, "table \"%!.300s\" does not exist; check its name", name);
}

static bool type_mentions(const char *type, const char *pattern) {
  return sqlite3_strlike(pattern, type, 0) == 0;
}

/* https://sqlite.org/datatype3.html#determination_of_column_affinity */
static Affinity affinity_of(const char *type, bool strict) {
  if (type_mentions(type, "%INT%")) return AFFINITY_NUMERIC;
  if (type_mentions(type, "%CHAR%") || type_mentions(type, "%CLOB%") ||
      type_mentions(type, "%TEXT%")) {
    return AFFINITY_TEXT;
  }
  if (!*type || type_mentions(type, "%BLOB%") || (strict && type_mentions(type, "ANY")))
    return AFFINITY_NONE;
  if (type_mentions(type, "%REAL%") || type_mentions(type, "%FLOA%") ||
      type_mentions(type, "%DOUB%")) {
    return AFFINITY_REAL;
  }
  return AFFINITY_NUMERIC;
}

static bool is_only(const char *text, const char *keyword) {
  Token token = token_first(text);
  return token_is(token, keyword) && token_next(token).length == 0;
}

/* A column's default as an expression. After DEFAULT, and only there, a name is a string. */
static const char *default_expression(Call *call, const char *text) {
  static const char *const keywords[] = {"NULL",         "TRUE",         "FALSE",
                                         "CURRENT_TIME", "CURRENT_DATE", "CURRENT_TIMESTAMP"};
  Token token = token_first(text);
  bool is_string = token_is_name(token) && token_next(token).length == 0;
  for (size_t i = 0; i < COUNT(keywords); i++) is_string &= !token_is(token, keywords[i]);
  if (!is_string) return call_printf(call, "(%s\n)", text); /* it may end in a comment */
  return call_printf(call, "%Q", token_unquote(call, token));
}

static void load_columns(Call *call, Table *table, bool strict) {
  enum { NAME = 1, TYPE, NOT_NULL, DEFAULT, KEY, HIDDEN };
  sqlite3_stmt *stmt = pragma_about(call, "table_xinfo", table->name);
  while (query_row(call, stmt)) {
    table->columns = call_grow(call, table->columns, table->column_count, sizeof(Column));
    if (!table->columns) break;
    Column *column = &table->columns[table->column_count++];
    column->name = query_column(call, stmt, NAME);
    const char *type = query_column(call, stmt, TYPE), *collation = NULL;
    column->affinity = affinity_of(type ? type : "", strict);
    column->declared_blob = type && type_mentions(type, "%BLOB%");
    column->not_null = sqlite3_column_int(stmt, NOT_NULL);
    column->generated = sqlite3_column_int(stmt, HIDDEN);
    column->key_position = sqlite3_column_int(stmt, KEY);
    const char *initial = query_column(call, stmt, DEFAULT);
    if (initial && !is_only(initial, "NULL")) column->initial = default_expression(call, initial);
    column->initial_is_blank =
        initial && (strcmp(initial, "''") == 0 || strcmp(initial, "\"\"") == 0);
    if (column->not_null) column->fallback = column->initial;
    if (!call_ok(call)) break;
    call_check(
        call, sqlite3_table_column_metadata(call->db, call->schema, table->name, column->name, NULL,
                                            &collation, NULL, NULL, NULL));
    column->collated = collation && sqlite3_stricmp(collation, "BINARY") != 0;
  }
  if (!call_ok(call)) table->column_count = 0;
}

int table_column_near(const Table *table, const char *name, int guess) {
  for (int i = 0; name && i < table->column_count; i++) {
    int index = (guess + i) % table->column_count;
    if (sqlite3_stricmp(table->columns[index].name, name) == 0) return index;
  }
  return -1;
}

int table_column_index(const Table *table, const char *name) {
  return table_column_near(table, name, 0);
}

const Column *table_column(const Table *table, const char *name) {
  int index = table_column_index(table, name);
  return index < 0 ? NULL : &table->columns[index];
}

/* The first name of the rowid that no column has taken, or NULL. */
static const char *free_rowid_name(const Table *table) {
  static const char *const names[] = {"rowid", "_rowid_", "oid"};
  for (size_t n = 0; n < COUNT(names); n++) {
    if (!table_column(table, names[n])) return names[n];
  }
  return NULL;
}

/* A primary key that has no index is the rowid under another name. */
static void find_rowid(Call *call, Table *table) {
  table->rowid_is_apart = table->key.term_count > 0;
  for (int i = 0; !table->rowid_is_apart && i < table->column_count; i++) {
    Column *column = &table->columns[i];
    if (!column->key_position) continue;
    table->key.terms = call_alloc(call, sizeof(Term));
    if (!table->key.terms) return;
    table->key.terms[table->key.term_count++].column = column;
    table->rowid = column->name;
    column->not_null = true;
    column->fallback = NULL;
    return;
  }
  table->rowid = free_rowid_name(table);
  if (!table->rowid) {
    call_error(
        call,
        "table \"%s\" hides its rowid behind columns named rowid, _rowid_ and oid; rename one",
        table->name);
  }
}

static void refuse_kind(Call *call, const char *name, const char *kind) {
  if (strcmp(kind, "view") == 0) {
    call_error(call, "\"%s\" is a view; track the table under it", name);
  } else if (strcmp(kind, "virtual") == 0) {
    call_error(
        call,
        "\"%s\" is a virtual table, which can have no triggers; track the table that feeds it",
        name);
  } else if (strcmp(kind, "shadow") == 0) {
    call_error(
        call, "\"%s\" is a shadow table, private to a virtual table; track the table that feeds it",
        name);
  } else if (sqlite3_strlike("sqlite\\_%", name, '\\') == 0) {
    call_error(call, "\"%s\" is SQLite's own table; track one of yours", name);
  }
}

static Table *load_table(Call *call, const char *name, bool of_any_kind) {
  Table *table = call_alloc(call, sizeof *table);
  const TableKind found = find_table_kind(call, name);
  if (!found.name) table_fail_missing(call, name);
  if (!table || !found.name || !found.kind) return NULL;

  table->name = found.name;
  if (!of_any_kind) refuse_kind(call, found.name, found.kind);
  load_columns(call, table, found.strict);
  index_load_all(call, table);
  if (call_ok(call) && !found.without_rowid) find_rowid(call, table);
  return call_ok(call) ? table : NULL;
}

Table *table_load(Call *call, const char *name) {
  return load_table(call, name, false);
}

Table *table_load_any(Call *call, const char *name) {
  return load_table(call, name, true);
}

bool table_has_key(const Table *table, Names columns) {
  int count = 0;
  for (const Name *name = columns.first; name; name = name->next, count++) {
    const Column *column = table_column(table, name->text);
    if (!column || !column->key_position) return false;
  }
  return count == table->key.term_count;
}

bool table_has_unique_on(const Table *table, const Column *column) {
  for (const Index *index = table->uniques; index; index = index->next) {
    if (expression_mentions(index->where, column->name)) return true;
    for (int i = 0; i < index->term_count; i++) {
      const Term *term = &index->terms[i];
      if (term->column == column || expression_mentions(term->expression, column->name))
        return true;
    }
  }
  return false;
}
