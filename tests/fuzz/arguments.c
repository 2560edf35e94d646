/* Fuzzes the arguments of every function and module.
 *
 * An input is up to three calls, a line each: a name from cases.sql, and then each argument after a
 * tab, as target_bind() reads it. Whether it fails or not, a call must leave the transaction open
 * and the file sound. */
#include <string.h>

#include "../faults/cases.h"
#include "target.h"

enum { MAX_CALLS = 3, MAX_ARGS = 5, MAX_NAME = 40 };

typedef enum Kind { SCALAR, TABLE_VALUED, MODULE, KINDS } Kind;

/* How a case's call of each kind starts. */
static const char *const openings[KINDS] = {"SELECT ", "SELECT * FROM ",
                                            "CREATE VIRTUAL TABLE temp.past USING "};

typedef struct Callee {
  char name[MAX_NAME];
  Kind kind;
} Callee;

static sqlite3 *db;
static Callee callees[MAX_CASES];
static int callee_count;

static void append_values(sqlite3_str *seed, Bytes list) {
  char *sql = sqlite3_mprintf("SELECT 0%s%.*s", list.length ? ", " : "", list.length, list.start);
  sqlite3_stmt *row = host_prepare(db, sql);
  sqlite3_step(row);
  for (int i = 1; i < sqlite3_column_count(row); i++) {
    sqlite3_str_appendf(seed, "\t%c", " iftbn"[sqlite3_column_type(row, i)]);
    for (const char *c = (const char *)sqlite3_column_text(row, i); c && *c; c++) {
      sqlite3_str_append(seed, *c == '\n' ? " " : c, 1);
    }
  }
  sqlite3_finalize(row);
  sqlite3_free(sql);
}

/* Notes what a case calls, and makes a seed of it. */
static void learn(const Case *subject) {
  for (Kind kind = 0; kind < KINDS; kind++) {
    size_t length = strlen(openings[kind]);
    const char *name = subject->call + length;
    if (strncmp(subject->call, openings[kind], length) != 0 || strstr(name, "behalf_") != name) {
      continue;
    }
    const char *open = strchr(name, '('), *close = strrchr(name, ')');
    Bytes list = {open + 1, (int)(close - open - 1)};
    Callee *callee = &callees[callee_count++];
    sqlite3_snprintf(MAX_NAME, callee->name, "%.*s", (int)(open - name), name);
    callee->kind = kind;

    sqlite3_str *seed = sqlite3_str_new(NULL);
    sqlite3_str_appendall(seed, callee->name);
    if (kind == MODULE) {
      sqlite3_str_appendf(seed, "\t%.*s\ti20\ti7", list.length, list.start);
    } else {
      append_values(seed, list);
    }
    target_write_seed(subject->name, seed);
  }
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  db = target_open(WORLD_SCRIPT);
  for (int i = 0; i < case_count; i++) learn(&cases[i]);
  return 0;
}

static const Callee *callee_named(Bytes name) {
  for (const Callee *callee = callees; callee < callees + callee_count; callee++) {
    if (strlen(callee->name) == (size_t)name.length &&
        memcmp(callee->name, name.start, (size_t)name.length) == 0) {
      return callee;
    }
  }
  return NULL;
}

/* The module's arguments are text in the statement. A point and a key follow them. */
static void call_module(const Callee *callee, Bytes line) {
  static const char *const reads[] = {
      "SELECT rowid, * FROM past WHERE ?1 IS ?1", "SELECT * FROM past(?1)",
      "SELECT * FROM past(?1) WHERE id = ?2", "SELECT * FROM past WHERE rowid IN (?1, ?2)",
      "SELECT * FROM past WHERE parent IS ?1 AND sku = ?2"};
  Bytes list = bytes_cut(&line, '\t'), first = bytes_cut(&line, '\t');
  char *sql =
      sqlite3_mprintf("%s%s(%.*s)", openings[MODULE], callee->name, list.length, list.start);
  target_run_sql(sql);
  sqlite3_free(sql);
  for (int i = 0; i < COUNT(reads); i++) {
    sqlite3_stmt *stmt = NULL;
    if (sqlite3_prepare_v2(db, reads[i], -1, &stmt, NULL) != SQLITE_OK) continue;
    target_bind(stmt, 1, first);
    if (sqlite3_bind_parameter_count(stmt) > 1) target_bind(stmt, 2, line);
    target_run(stmt);
  }
}

/* Returns false if a script ran, after which anything may be in the file. */
static bool call_function(const Callee *callee, Bytes line) {
  Bytes args[MAX_ARGS];
  int count = 0;
  while (line.length > 0 && count < MAX_ARGS) args[count++] = bytes_cut(&line, '\t');
  char sql[100];
  sqlite3_snprintf(sizeof sql, sql, "%s%s(%.*s)", openings[callee->kind], callee->name,
                   count ? 2 * count - 1 : 0, "?,?,?,?,?");
  sqlite3_stmt *stmt = NULL;
  if (sqlite3_prepare_v2(db, sql, -1, &stmt, NULL) != SQLITE_OK) return true;
  for (int i = 0; i < count; i++) target_bind(stmt, i + 1, args[i]);
  /* A path would lead the fuzzer to read any file of the machine. */
  if (count > 0 && strcmp(callee->name, "behalf_import") == 0) {
    sqlite3_bind_blob(stmt, 1, args[0].start + 1, args[0].length - (args[0].length > 0), NULL);
  }

  /* These take SQL by design; a grant does in its condition. */
  bool is_script = strcmp(callee->name, "behalf_alter") == 0 ||
                   strcmp(callee->name, "behalf_run") == 0 ||
                   (strcmp(callee->name, "behalf_grant") == 0 && count > 2);
  int rc = is_script ? target_run_script(stmt) : target_run(stmt);
  if (!is_script && sqlite3_get_autocommit(db))
    die("the transaction ended: %s", sqlite3_errmsg(db));
  return !is_script || (rc != SQLITE_OK && !sqlite3_get_autocommit(db));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Bytes rest = {(const char *)data, (int)size};
  sqlite3_int64 changes = sqlite3_total_changes64(db);
  target_begin();
  bool predictable = true;
  for (int i = 0; i < MAX_CALLS && predictable; i++) {
    Bytes line = bytes_cut(&rest, '\n');
    const Callee *callee = callee_named(bytes_cut(&line, '\t'));
    if (!callee) continue;
    if (callee->kind == MODULE) {
      call_module(callee, line);
    } else {
      predictable = call_function(callee, line);
    }
  }
  if (predictable && sqlite3_total_changes64(db) != changes) target_require_sound(NULL);
  target_end();
  return 0;
}
