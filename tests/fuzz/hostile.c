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

enum { MAX_LINES = 24 };

static const char OUR_COLUMNS[] =
    "SELECT t.name, c.name, c.type = 'TEXT' FROM sqlite_master AS t, pragma_table_info(t.name) AS "
    "c "
    "WHERE t.type = 'table' AND t.name GLOB 'behalf_*'";

static sqlite3 *db;

/* A seed poisons one column, and makes a few of the calls. */
static void write_seeds(void) {
  enum { CALLS = 2 };
  static const char POISON[] = "t'||injected()||'\"||injected()||\"";
  static const char *const numbers[] = {"i-1", "i9223372036854775807", "i1"};
  uint64_t random = 0;
  sqlite3_stmt *columns = host_prepare(db, OUR_COLUMNS);
  for (int number = 0; sqlite3_step(columns) == SQLITE_ROW; number++) {
    sqlite3_str *seed = sqlite3_str_new(NULL);
    bool is_text = sqlite3_column_int(columns, 2);
    sqlite3_str_appendf(seed, "%s\t%s\t0\t%s", sqlite3_column_text(columns, 0),
                        sqlite3_column_text(columns, 1),
                        is_text ? POISON : numbers[number % COUNT(numbers)]);
    for (int call = 0; call < CALLS; call++) {
      sqlite3_str_appendf(seed, "\n%s", cases[random_next(&random) % (uint64_t)case_count].name);
    }
    char name[20];
    sqlite3_snprintf(sizeof name, name, "%d", number);
    target_write_seed(name, seed);
  }
  sqlite3_finalize(columns);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  db = target_open();
  write_seeds();
  return 0;
}

/* Runs it with no trigger or CHECK in the way. It need not succeed. */
static void tamper(char *sql, Bytes value) {
  sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  host_exec(db, "PRAGMA ignore_check_constraints = ON");
  sqlite3_stmt *stmt = NULL;
  if (sqlite3_prepare_v2(db, sql, -1, &stmt, NULL) == SQLITE_OK) {
    if (sqlite3_bind_parameter_count(stmt) > 0) target_bind(stmt, 1, value);
    sqlite3_step(stmt);
  }
  sqlite3_finalize(stmt);
  sqlite3_free(sql);
  host_exec(db, "PRAGMA ignore_check_constraints = OFF");
  sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 1, NULL);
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

static void damage(const char *name, Bytes line) {
  static const char *const types[] = {"TABLE", "VIEW", "INDEX", "TRIGGER"};
  if (line.length == 0) {
    for (int i = 0; i < COUNT(types); i++) {
      tamper(sqlite3_mprintf("DROP %s \"%w\"", types[i], name), line);
    }
    return;
  }
  Bytes column = bytes_cut(&line, '\t');
  char *where = condition(name, bytes_cut(&line, '\t'));
  tamper(column.length == 1 && *column.start == '-'
             ? sqlite3_mprintf("DELETE FROM \"%w\" WHERE %s", name, where)
             : sqlite3_mprintf("UPDATE OR IGNORE \"%w\" SET \"%.*w\" = ? WHERE %s", name,
                               column.length, column.start, where),
         line);
  sqlite3_free(where);
}

/* Of a case's setup, only an as-of table is made. The rest would cost time or outlive the input. */
static void make_call(const Case *subject) {
  if (strstr(subject->setup, "behalf_asof")) target_run_sql(subject->setup);
  target_run_sql(subject->call);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Bytes rest = {(const char *)data, (int)size};
  target_begin();
  for (int i = 0; i < MAX_LINES && rest.length > 0 && !sqlite3_get_autocommit(db); i++) {
    Bytes line = bytes_cut(&rest, '\n'), word = bytes_cut(&line, '\t');
    char name[100];
    sqlite3_snprintf(sizeof name, name, "%.*s", word.length, word.start);
    if (strstr(name, "behalf_") == name) damage(name, line);
    for (const Case *subject = cases; subject < cases + case_count; subject++) {
      if (strcmp(subject->name, name) == 0) make_call(subject);
    }
  }
  target_end();
  return 0;
}
