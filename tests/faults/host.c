#include "host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DAY_MS = 24 * 60 * 60 * 1000 };

static sqlite3_int64 julian_ms = 2461041LL * DAY_MS + DAY_MS / 2; /* 2026-01-01 */

void die(const char *format, ...) {
  char message[2000];
  va_list args;
  va_start(args, format);
  (void)vsnprintf(message, sizeof message, format, args);
  va_end(args);
  (void)fprintf(stderr, "%s\n", message);
  abort();
}

const char *setting(const char *name, const char *otherwise) {
  const char *value = getenv(name);
  return value && *value ? value : otherwise;
}

long setting_number(const char *name, long otherwise) {
  const char *value = setting(name, NULL);
  return value ? strtol(value, NULL, 10) : otherwise;
}

char *read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END) != 0) die("cannot read %s", path);
  size_t size = (size_t)ftell(file);
  char *text = calloc(size + 1, 1);
  if (!text || fseek(file, 0, SEEK_SET) != 0 || fread(text, 1, size, file) != size) {
    die("cannot read %s", path);
  }
  (void)fclose(file);
  return text;
}

static uint64_t mix(uint64_t number) {
  number *= 0x9e3779b97f4a7c15U;
  return number ^ number >> 29;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count) {
  const unsigned char *at = bytes, *end = count ? at + count : at;
  for (uint64_t word = 0; (size_t)(end - at) >= sizeof word; at += sizeof word) {
    memcpy(&word, at, sizeof word);
    hash = mix(hash ^ word);
  }
  for (; at < end; at++) hash = mix(hash ^ *at);
  return mix(hash + count + 1);
}

uint64_t random_next(uint64_t *state) {
  return mix(mix(mix(++*state)));
}

static int still_time(sqlite3_vfs *vfs, sqlite3_int64 *now) {
  (void)vfs;
  *now = julian_ms;
  return SQLITE_OK;
}

static int same_randomness(sqlite3_vfs *vfs, int count, char *out) {
  (void)vfs;
  memset(out, 7, (size_t)count);
  return count;
}

void host_use(sqlite3_vfs *vfs) {
  vfs->xCurrentTimeInt64 = still_time;
  vfs->xRandomness = same_randomness;
  if (sqlite3_vfs_register(vfs, 1) != SQLITE_OK) die("cannot register %s", vfs->zName);
}

const char *host_library(void) {
  return setting("BEHALF", "build/behalf");
}

static void library(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc, (void)argv;
  sqlite3_result_text(context, host_library(), -1, SQLITE_STATIC);
}

static void next_day(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)context, (void)argc, (void)argv;
  julian_ms += DAY_MS;
}

sqlite3 *host_open_plain(const char *path) {
  sqlite3 *db = NULL;
  if (sqlite3_open(path, &db) != SQLITE_OK) die("cannot open %s", path);
  /* So that each allocation reaches the allocator. */
  sqlite3_db_config(db, SQLITE_DBCONFIG_LOOKASIDE, NULL, 0, 0);
  sqlite3_enable_load_extension(db, 1);
  sqlite3_create_function(db, "library", 0, SQLITE_UTF8, NULL, library, NULL, NULL);
  sqlite3_create_function(db, "next_day", 0, SQLITE_UTF8, NULL, next_day, NULL, NULL);
  return db;
}

sqlite3 *host_open(const char *path) {
  sqlite3 *db = host_open_plain(path);
  char *error = NULL;
  if (sqlite3_load_extension(db, host_library(), NULL, &error) != SQLITE_OK) die("%s", error);
  return db;
}

void host_close(sqlite3 *db) {
  if (sqlite3_close(db) != SQLITE_OK) die("cannot close: %s", sqlite3_errmsg(db));
}

void host_exec(sqlite3 *db, const char *sql) {
  if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK) {
    die("%s, in: %.200s", sqlite3_errmsg(db), sql);
  }
}

sqlite3_stmt *host_prepare(sqlite3 *db, const char *sql) {
  sqlite3_stmt *stmt = NULL;
  if (sqlite3_prepare_v2(db, sql, -1, &stmt, NULL) != SQLITE_OK) {
    die("%s, in: %s", sqlite3_errmsg(db), sql);
  }
  return stmt;
}

sqlite3_int64 host_number(sqlite3 *db, const char *sql) {
  sqlite3_stmt *stmt = host_prepare(db, sql);
  if (sqlite3_step(stmt) != SQLITE_ROW) die("%s, in: %s", sqlite3_errmsg(db), sql);
  sqlite3_int64 number = sqlite3_column_int64(stmt, 0);
  sqlite3_finalize(stmt);
  return number;
}

/* Reads each value in its own type, which allocates nothing. */
static uint64_t hash_row(uint64_t hash, sqlite3_stmt *row) {
  for (int i = 0; i < sqlite3_column_count(row); i++) {
    int type = sqlite3_column_type(row, i);
    hash = hash_bytes(hash, &type, sizeof type);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
      double number = sqlite3_column_double(row, i);
      hash = hash_bytes(hash, &number, sizeof number);
    } else {
      const void *bytes = sqlite3_column_blob(row, i);
      hash = hash_bytes(hash, bytes, bytes ? (size_t)sqlite3_column_bytes(row, i) : 0);
    }
  }
  return hash;
}

int host_run(sqlite3 *db, const char *sql, uint64_t *hash) {
  sqlite3_stmt *stmt = NULL;
  int rc = sqlite3_prepare_v2(db, sql, -1, &stmt, NULL);
  if (rc != SQLITE_OK) return rc;
  while ((rc = sqlite3_step(stmt)) == SQLITE_ROW) *hash = hash_row(*hash, stmt);
  sqlite3_finalize(stmt);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

uint64_t host_contents(sqlite3 *db) {
  uint64_t hash = 0;
  sqlite3_stmt *objects = host_prepare(
      db, "SELECT name, sql, type = 'table' FROM main.sqlite_master ORDER BY name, type");
  while (sqlite3_step(objects) == SQLITE_ROW) {
    hash = hash_row(hash, objects);
    if (!sqlite3_column_int(objects, 2)) continue;
    char *sql = sqlite3_mprintf("SELECT * FROM main.\"%w\"", sqlite3_column_text(objects, 0));
    if (host_run(db, sql, &hash) != SQLITE_OK) die("%s, in: %s", sqlite3_errmsg(db), sql);
    sqlite3_free(sql);
  }
  if (sqlite3_finalize(objects) != SQLITE_OK) die("%s", sqlite3_errmsg(db));
  return hash;
}

/* The case that suspends the file is meant to leave it so. */
const char *host_problem(sqlite3 *db) {
  static char problem[500];
  sqlite3_stmt *stmt = host_prepare(db,
                                    "SELECT object || ': ' || problem FROM behalf_check "
                                    "WHERE problem NOT GLOB 'it is suspended*' UNION ALL "
                                    "SELECT * FROM pragma_integrity_check "
                                    "WHERE integrity_check <> 'ok'");
  int rc = sqlite3_step(stmt);
  sqlite3_snprintf(
      sizeof problem, problem, "%s",
      rc == SQLITE_ROW ? (const char *)sqlite3_column_text(stmt, 0) : sqlite3_errmsg(db));
  sqlite3_finalize(stmt);
  return rc == SQLITE_DONE ? NULL : problem;
}

void host_build(const char *path, const char *script_path) {
  char *script = read_file(script_path);
  sqlite3 *db = host_open(path);
  host_exec(db, "PRAGMA synchronous = OFF");
  host_exec(db, script);
  host_exec(db, "VACUUM"); /* a rollback does not restore the bytes of a free page */
  const char *problem = host_problem(db);
  if (problem) die("%s leaves a problem: %s", script_path, problem);
  host_close(db);
  free(script);
}

void host_build_world(const char *path) {
  host_build(path, WORLD_SCRIPT);
}
