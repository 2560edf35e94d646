/* Fuzzes behalf_import, in all its formats. An input is up to three files, with a form feed between
 * them, so that one can be another's fork. An import may refuse a file. If it takes one, the
 * database must be sound, and each session's transcript must read. */
#include <string.h>

#include "target.h"

enum { MAX_FILES = 3 };

static sqlite3 *db;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  db = target_open();
  return 0;
}

static bool import(Bytes file) {
  sqlite3_stmt *stmt = host_prepare(db, "SELECT behalf_import(?, '{\"cause\":\"ana\"}')");
  sqlite3_bind_blob(stmt, 1, file.start, file.length, SQLITE_STATIC);
  if (target_run(stmt) == SQLITE_OK) return true;
  /* Only a whole file can be refused. Whatever is wrong inside one is skipped. */
  const char *error = sqlite3_errmsg(db);
  if (strstr(error, "behalf_import: the BLOB is ") != error) die("%s", error);
  return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Bytes rest = {(const char *)data, (int)size};
  target_begin();
  bool imported = false;
  for (int i = 0; i < MAX_FILES && rest.length > 0; i++) imported |= import(bytes_cut(&rest, '\f'));
  if (imported) {
    target_require_sound();
    if (target_run_sql("SELECT * FROM behalf_sessions AS s, behalf_transcript(s.id)") ||
        target_run_sql("SELECT behalf_context(id) FROM behalf_sessions")) {
      die("%s", sqlite3_errmsg(db));
    }
  }
  target_end();
  return 0;
}
