#include "target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../faults/cases.h"
#include "../faults/disk.h"
#include "pool.h"

/* The dearest case takes under a hundredth of these steps. */
enum { STEPS_PER_TICK = 10000, MOST_TICKS = 5000, MOST_SCRIPT_TICKS = 100 };

/* An input may make a value as large as it likes, and that is no fault. */
enum { MAX_VALUE_BYTES = 4 << 20 };

static sqlite3 *db;
static enum { UNWATCHED, WATCHED, SCRIPT, UNTRUSTED } watch;
static int ticks;
static long inputs, counted_inputs;
static const char *counted_deed;

Bytes bytes_cut(Bytes *rest, char separator) {
  const char *end = memchr(rest->start, separator, (size_t)rest->length);
  Bytes front = {rest->start, end ? (int)(end - rest->start) : rest->length};
  int taken = front.length + (end != NULL);
  *rest = (Bytes){rest->start + taken, rest->length - taken};
  return front;
}

void target_bind(sqlite3_stmt *stmt, int index, Bytes field) {
  if (field.length == 0 || *field.start == 'n') return;
  Bytes value = {field.start + 1, field.length - 1};
  char number[40];
  sqlite3_snprintf(sizeof number, number, "%.*s", value.length, value.start);
  if (*field.start == 'i') {
    sqlite3_bind_int64(stmt, index, strtoll(number, NULL, 10));
  } else if (*field.start == 'f') {
    sqlite3_bind_double(stmt, index, strtod(number, NULL));
  } else if (*field.start == 'b') {
    sqlite3_bind_blob(stmt, index, value.start, value.length, SQLITE_TRANSIENT);
  } else {
    sqlite3_bind_text(stmt, index, value.start, value.length, SQLITE_TRANSIENT);
  }
}

/* SQLite logs each error, even one that the extension goes on to forgive. Text that is spliced
 * without its quotes soon breaks a statement's syntax. */
static void on_log(void *unused, int code, const char *message) {
  (void)unused;
  if (watch == UNWATCHED) return;
  if (code == SQLITE_MISUSE) die("SQLite was misused: %s", message);
  bool unparsed = sqlite3_strglob("near \"*\": syntax error*", message) == 0 ||
                  sqlite3_strglob("unrecognized token: *", message) == 0 ||
                  sqlite3_strglob("incomplete input*", message) == 0;
  if (watch == WATCHED && unparsed) die("SQL was spliced: %s", message);
}

static void injected(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)context, (void)argc, (void)argv;
  if (watch == WATCHED) die("SQL was injected");
}

static int on_tick(void *unused) {
  (void)unused;
  if (++ticks > MOST_TICKS && watch == WATCHED) die("the statement hangs");
  return ticks > MOST_SCRIPT_TICKS && watch >= SCRIPT;
}

/* Whether the SQL names a function that puts its own authorizer in the place of ours. */
static bool takes_authorizer(const char *sql) {
  return strstr(sql, "behalf_run") || strstr(sql, "behalf_approve");
}

/* A script must not read the machine's files, nor change the connection for later inputs. */
static int authorize(void *unused, int action, const char *first, const char *second,
                     const char *database, const char *trigger) {
  static const char *const needed[] = {"table_xinfo",     "table_info", "table_list",
                                       "index_list",      "index_info", "index_xinfo",
                                       "foreign_key_list"};
  (void)unused, (void)database, (void)trigger;
  /* It would last, and refuse the calls of every later input. */
  if (action == SQLITE_FUNCTION && strcmp(second, "behalf_read_only") == 0) return SQLITE_DENY;
  if (watch != SCRIPT) return SQLITE_OK;
  if (action == SQLITE_FUNCTION &&
      (strcmp(second, "behalf_import") == 0 || takes_authorizer(second)))
    return SQLITE_DENY;
  if (action != SQLITE_PRAGMA || !second) return SQLITE_OK;
  for (int i = 0; i < COUNT(needed); i++) {
    if (strcmp(first, needed[i]) == 0) return SQLITE_OK;
  }
  return SQLITE_IGNORE;
}

static bool never(void) {
  return false;
}

void target_count(const char *deed) {
  counted_deed = deed;
  counted_inputs++;
}

/* Where the pool is not in use, LeakSanitizer looks for leaks. */
static void finish(void) {
  if (counted_deed) {
    (void)fprintf(stderr, "Of %ld inputs, %ld %s\n", inputs, counted_inputs, counted_deed);
  }
  if (pool_blocks_in_use() == 0) return;
  host_close(db);
  sqlite3_shutdown();
  if (pool_blocks_in_use() > 0) {
    die("%ld blocks leaked; to learn where, replay the corpus without POOL", pool_blocks_in_use());
  }
}

sqlite3 *target_open(const char *script_path) {
  static const char path[] = "world.db";
  sqlite3_config(SQLITE_CONFIG_LOG, on_log, NULL);
  sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
  if (setting("POOL", NULL)) pool_install();
  cases_read("");
  disk_install(never, never);
  host_build(path, script_path);
  db = host_open(path);
  sqlite3_enable_load_extension(db, 0);
  sqlite3_limit(db, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
  sqlite3_set_authorizer(db, authorize, NULL);
  sqlite3_progress_handler(db, STEPS_PER_TICK, on_tick, NULL);
  sqlite3_create_function(db, "injected", -1, SQLITE_UTF8 | SQLITE_INNOCUOUS, NULL, injected, NULL,
                          NULL);
  /* A rollback that takes this table away would cost the next input a reading of the schema. */
  host_exec(db, "SELECT behalf_as('ana'); BEGIN; SELECT behalf_as('ana'); COMMIT");
  if (atexit(finish) != 0) die("cannot register a handler");
  return db;
}

void target_begin(void) {
  inputs++;
  sqlite3_randomness(0, NULL);
  host_exec(db, "BEGIN IMMEDIATE");
  if (!host_number(db, "SELECT behalf_current('actor') IS NOT NULL")) {
    host_exec(db, "SELECT behalf_as('ana')");
  }
}

void target_end(void) {
  if (!sqlite3_get_autocommit(db)) host_exec(db, "ROLLBACK");
}

static int run(sqlite3_stmt *stmt, int how) {
  ticks = 0;
  watch = how;
  int rc = SQLITE_OK;
  while ((rc = sqlite3_step(stmt)) == SQLITE_ROW) continue;
  bool lost_authorizer = takes_authorizer(sqlite3_sql(stmt));
  sqlite3_finalize(stmt);
  watch = UNWATCHED;
  if (lost_authorizer && how != UNTRUSTED) sqlite3_set_authorizer(db, authorize, NULL);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

int target_run(sqlite3_stmt *stmt) {
  return run(stmt, WATCHED);
}

int target_run_script(sqlite3_stmt *stmt) {
  return run(stmt, SCRIPT);
}

int target_run_untrusted(sqlite3_stmt *stmt) {
  return run(stmt, UNTRUSTED);
}

int target_run_sql(const char *sql) {
  sqlite3_stmt *stmt = NULL;
  int rc = sqlite3_prepare_v2(db, sql, -1, &stmt, NULL);
  return stmt ? target_run(stmt) : rc;
}

/* Rows that break a rule before it is declared are left alone, and are reported. So is a
 * suspension. */
void target_require_sound(const char *excused) {
  sqlite3_stmt *problems = host_prepare(db,
                                        "SELECT object || ': ' || problem FROM behalf_check "
                                        "WHERE problem NOT GLOB 'it is suspended*' "
                                        "  AND (object GLOB 'behalf*' OR problem NOT GLOB 'row *' "
                                        "  OR problem GLOB '* history*') "
                                        "  AND problem NOT IN (SELECT value FROM json_each(?))");
  sqlite3_bind_text(problems, 1, excused, -1, SQLITE_STATIC);
  int rc = sqlite3_step(problems);
  if (rc == SQLITE_ROW) die("behalf_check finds %s", sqlite3_column_text(problems, 0));
  if (rc != SQLITE_DONE) die("%s", sqlite3_errmsg(db));
  sqlite3_finalize(problems);
}

void target_write_seed(const char *name, sqlite3_str *text) {
  static uint64_t random;
  const char *folder = setting("SEEDS", NULL);
  if (folder && random_next(&random) % (uint64_t)setting_number("SEEDS_ONE_IN", 1) == 0) {
    char path[500];
    sqlite3_snprintf(sizeof path, path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    size_t size = (size_t)sqlite3_str_length(text);
    if (!file || fwrite(sqlite3_str_value(text), 1, size, file) != size || fclose(file) != 0) {
      die("cannot write %s", path);
    }
  }
  sqlite3_free(sqlite3_str_finish(text));
}
