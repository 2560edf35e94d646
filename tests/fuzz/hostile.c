/* Fuzzes the contents of our own tables, as whoever made a file could have set them.
 *
 * An input is lines, with tabs between their fields. `table column row value` sets a cell with the
 * guards off, in every row if `row` is 0. With "-" for the column it deletes the row, and with
 * nothing after the name it drops that object. A case's name makes that case's call. Any error will
 * do, but no crash, hang or injection. */
#include <stdlib.h>
#include <string.h>

#include "../faults/cases.h"
#include "target.h"

enum { MAX_LINES = 24, MAX_COLUMNS = 1000 };

static const char OUR_COLUMNS[] =
    "SELECT t.name, c.name, c.type = 'TEXT' FROM sqlite_master AS t, pragma_table_info(t.name) AS "
    "c "
    "WHERE t.type = 'table' AND t.name GLOB 'behalf_*'";

static sqlite3 *db;

static struct Column {
  char names[100]; /* the table's and its own, with a tab between */
  bool is_text;
} columns[MAX_COLUMNS];
static int column_count;

static void read_columns(void) {
  sqlite3_stmt *stmt = host_prepare(db, OUR_COLUMNS);
  while (sqlite3_step(stmt) == SQLITE_ROW) {
    if (column_count == MAX_COLUMNS) die("there are over %d columns", MAX_COLUMNS);
    struct Column *column = &columns[column_count++];
    sqlite3_snprintf(sizeof column->names, column->names, "%s\t%s", sqlite3_column_text(stmt, 0),
                     sqlite3_column_text(stmt, 1));
    column->is_text = sqlite3_column_int(stmt, 2);
  }
  sqlite3_finalize(stmt);
}

static int pick(uint64_t *random, int count) {
  return (int)(random_next(random) % (uint64_t)count);
}

static void append_poison(sqlite3_str *text, const struct Column *column, int row,
                          uint64_t *random) {
  static const char POISON[] = "t'||injected()||'\"||injected()||\"";
  static const char *const numbers[] = {"i-1", "i9223372036854775807", "i1"};
  sqlite3_str_appendf(text, "%s\t%d\t%s\n", column->names, row,
                      column->is_text ? POISON : numbers[pick(random, COUNT(numbers))]);
}

static void append_call(sqlite3_str *text, uint64_t *random) {
  sqlite3_str_appendf(text, "%s\n", cases[pick(random, case_count)].name);
}

/* A seed poisons one column, and makes two of the calls. */
static void write_seeds(void) {
  uint64_t random = 0;
  for (int number = 0; number < column_count; number++) {
    sqlite3_str *seed = sqlite3_str_new(NULL);
    append_poison(seed, &columns[number], 0, &random);
    append_call(seed, &random);
    append_call(seed, &random);
    char name[20];
    sqlite3_snprintf(sizeof name, name, "%d", number);
    target_write_seed(name, seed);
  }
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  db = target_open(WORLD_SCRIPT);
  read_columns();
  write_seeds();
  return 0;
}

/* Keeps the table and the column, and lets libFuzzer change the value. */
static void append_with_new_value(sqlite3_str *text, Bytes line) {
  enum { FIELDS_BEFORE = 3, MAX_BYTES = 200 };
  for (int i = 0; i < FIELDS_BEFORE; i++) {
    Bytes field = bytes_cut(&line, '\t');
    sqlite3_str_appendf(text, "%.*s\t", field.length, field.start);
  }
  uint8_t value[MAX_BYTES];
  size_t size = line.length < MAX_BYTES ? (size_t)line.length : MAX_BYTES;
  memcpy(value, line.start, size);
  sqlite3_str_append(text, (const char *)value, (int)LLVMFuzzerMutate(value, size, MAX_BYTES));
  sqlite3_str_appendchar(text, 1, '\n');
}

/* A change to random bytes nearly always spoils a name, and leaves an input that does nothing. So
 * most changes are to one line: a call becomes another, and an edit gets a new value, or another
 * edit before it or in its place. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned int seed) {
  enum { ANY_BYTES_ONE_IN = 8, ROWS = 4 };
  enum { NEW_VALUE, EDIT_BEFORE, EDIT_INSTEAD, WAYS };
  uint64_t random = seed;
  if (size == 0 || pick(&random, ANY_BYTES_ONE_IN) == 0) return LLVMFuzzerMutate(data, size, most);
  int start = pick(&random, (int)size);
  while (start > 0 && data[start - 1] != '\n') start--;
  Bytes rest = {(const char *)data + start, (int)size - start}, line = bytes_cut(&rest, '\n');

  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_append(text, (const char *)data, start);
  int way = pick(&random, WAYS);
  if (!memchr(line.start, '\t', (size_t)line.length)) {
    append_call(text, &random);
  } else if (way == NEW_VALUE) {
    append_with_new_value(text, line);
  } else {
    const struct Column *column = &columns[pick(&random, column_count)];
    append_poison(text, column, pick(&random, ROWS), &random);
    if (way == EDIT_BEFORE) rest = (Bytes){line.start, (int)size - start};
  }
  sqlite3_str_append(text, rest.start, rest.length);
  size = (size_t)sqlite3_str_length(text) < most ? (size_t)sqlite3_str_length(text) : most;
  memcpy(data, sqlite3_str_value(text), size);
  sqlite3_free(sqlite3_str_finish(text));
  return size;
}

/* Runs it with no trigger or CHECK in the way. It need not succeed, and returns whether it
 * changed anything. */
static bool tamper(char *sql, Bytes value) {
  sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  host_exec(db, "PRAGMA ignore_check_constraints = ON");
  sqlite3_stmt *stmt = NULL;
  bool changed = false;
  if (sqlite3_prepare_v2(db, sql, -1, &stmt, NULL) == SQLITE_OK) {
    if (sqlite3_bind_parameter_count(stmt) > 0) target_bind(stmt, 1, value);
    changed = sqlite3_step(stmt) == SQLITE_DONE &&
              (strstr(sql, "DROP") == sql || sqlite3_changes(db) > 0);
  }
  sqlite3_finalize(stmt);
  sqlite3_free(sql);
  host_exec(db, "PRAGMA ignore_check_constraints = OFF");
  sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 1, NULL);
  return changed;
}

/* Not every table has rowids, so a row is found by its first column. */
static char *condition(const char *table, Bytes row) {
  int number = row.length > 0 ? (*row.start & 0x3f) ^ '0' : 0;
  const char *first = NULL;
  char *sql = sqlite3_mprintf("SELECT * FROM \"%w\"", table);
  sqlite3_stmt *stmt = NULL;
  sqlite3_prepare_v2(db, sql, -1, &stmt, NULL);
  if (stmt && number > 0) first = sqlite3_column_name(stmt, 0);
  char *text = first ? sqlite3_mprintf("\"%w\" IS (SELECT \"%w\" FROM \"%w\" LIMIT 1 OFFSET %d)",
                                       first, first, table, number - 1)
                     : sqlite3_mprintf("1");
  sqlite3_finalize(stmt);
  sqlite3_free(sql);
  return text;
}

static bool damage(const char *name, Bytes line) {
  static const char *const types[] = {"TABLE", "VIEW", "INDEX", "TRIGGER"};
  bool changed = false;
  if (line.length == 0) {
    for (int i = 0; i < COUNT(types); i++) {
      changed |= tamper(sqlite3_mprintf("DROP %s \"%w\"", types[i], name), line);
    }
    return changed;
  }
  Bytes column = bytes_cut(&line, '\t');
  char *where = condition(name, bytes_cut(&line, '\t'));
  changed = tamper(column.length == 1 && *column.start == '-'
                       ? sqlite3_mprintf("DELETE FROM \"%w\" WHERE %s", name, where)
                       : sqlite3_mprintf("UPDATE OR IGNORE \"%w\" SET \"%.*w\" = ? WHERE %s", name,
                                         column.length, column.start, where),
                   line);
  sqlite3_free(where);
  return changed;
}

/* Of a case's setup, only an as-of table is made. The rest would cost time or outlive the input. */
static void make_call(const Case *subject) {
  if (strstr(subject->setup, "behalf_asof")) target_run_sql(subject->setup);
  target_run_sql(subject->call);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Bytes rest = {(const char *)data, (int)size};
  target_begin();
  bool damaged = false, called_after = false;
  for (int i = 0; i < MAX_LINES && rest.length > 0 && !sqlite3_get_autocommit(db); i++) {
    Bytes line = bytes_cut(&rest, '\n'), word = bytes_cut(&line, '\t');
    char name[100];
    sqlite3_snprintf(sizeof name, name, "%.*s", word.length, word.start);
    if (strstr(name, "behalf_") == name) damaged |= damage(name, line);
    for (const Case *subject = cases; subject < cases + case_count; subject++) {
      if (strcmp(subject->name, name) != 0) continue;
      make_call(subject);
      called_after |= damaged;
    }
  }
  if (called_after) target_count("made a call on a damaged file");
  target_end();
  return 0;
}
