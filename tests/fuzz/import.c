/* Fuzzes behalf_import, in all its formats. An input is up to three files, with a form feed between
 * them, so that one can be another's fork. An import may refuse a file. If it takes one, the
 * database must be sound, and each session's transcript must read.
 *
 * An import drops some triggers before it reads a file, and makes them again afterwards. That is
 * the same for any file, but it makes SQLite read the schema and compile each statement anew. So
 * most inputs find those triggers dropped already. An input's hash decides, so that a failure
 * repeats. */
#include <stdlib.h>
#include <string.h>

#include "target.h"

enum { MAX_FILES = 3, WITH_TRIGGERS_ONE_IN = 32 };

static const char COUNT_MESSAGES[] = "SELECT count(*) FROM behalf_feed";

#define AFTER_LANDMARK                                                                             \
  " FROM sqlite_master WHERE type = 'trigger' AND rowid > (SELECT rowid FROM sqlite_master WHERE " \
  "name = 'landmark')"

static sqlite3 *db;

/* A script that makes the triggers, and what behalf_check says of their absence. */
static char *triggers, *their_absence;

static bool import(Bytes file) {
  sqlite3_stmt *stmt = host_prepare(db, "SELECT behalf_import(?, '{\"cause\":\"ana\"}')");
  sqlite3_bind_blob(stmt, 1, file.start, file.length, SQLITE_STATIC);
  if (target_run(stmt) == SQLITE_OK) return true;
  /* Only a whole file can be refused. Whatever is wrong inside one is skipped. */
  const char *error = sqlite3_errmsg(db);
  if (strstr(error, "behalf_import: the BLOB is ") != error) die("%s", error);
  return false;
}

static char *text_of(const char *sql) {
  sqlite3_stmt *stmt = host_prepare(db, sql);
  if (sqlite3_step(stmt) != SQLITE_ROW) die("%s, in: %s", sqlite3_errmsg(db), sql);
  size_t size = (size_t)sqlite3_column_bytes(stmt, 0) + 1;
  char *text = malloc(size);
  if (!text) die("there is no memory");
  memcpy(text, sqlite3_column_text(stmt, 0), size);
  sqlite3_finalize(stmt);
  return text;
}

/* An import shows which they are: a trigger that is made again moves to the schema's end. */
static void drop_triggers(void) {
  static const char FILE_TEXT[] =
      "{\"role\":\"user\",\"timestamp\":\"2026-01-01\",\"content\":\"Hi\"}";
  target_begin();
  host_exec(db, "CREATE TABLE landmark (a)");
  if (!import((Bytes){FILE_TEXT, sizeof FILE_TEXT - 1})) die("%s", sqlite3_errmsg(db));
  char *drops =
      text_of("SELECT ifnull(group_concat('DROP TRIGGER ' || name, ';'), '')" AFTER_LANDMARK);
  triggers = text_of("SELECT ifnull(group_concat(sql, ';'), '')" AFTER_LANDMARK);
  their_absence =
      text_of("SELECT json_group_array('trigger ' || name || ' is missing')" AFTER_LANDMARK);
  target_end();
  host_exec(db, drops);
  free(drops);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  db = target_open("tests/fuzz/import.sql");
  drop_triggers();
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Bytes rest = {(const char *)data, (int)size};
  target_begin();
  bool with_triggers = hash_bytes(0, data, size) % WITH_TRIGGERS_ONE_IN == 0;
  if (with_triggers) host_exec(db, triggers);
  sqlite3_int64 messages = host_number(db, COUNT_MESSAGES);
  bool imported = false;
  for (int i = 0; i < MAX_FILES && rest.length > 0; i++) imported |= import(bytes_cut(&rest, '\f'));
  if (imported) {
    if (host_number(db, COUNT_MESSAGES) > messages) target_count("stored a message");
    target_require_sound(with_triggers ? NULL : their_absence);
    if (target_run_sql("SELECT * FROM behalf_sessions AS s, behalf_transcript(s.id)") ||
        target_run_sql("SELECT behalf_context(id) FROM behalf_sessions")) {
      die("%s", sqlite3_errmsg(db));
    }
  }
  target_end();
  return 0;
}
