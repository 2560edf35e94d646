/* An extension that stops SQLite's clock, so that two runs of a program store the same times.
 * After SELECT set_clock(unix_ms), that is the time on every connection of the process. */
#include <sqlite3ext.h>
#include <stddef.h>
SQLITE_EXTENSION_INIT1

static sqlite3_int64 unix_ms;

/* SQLite counts milliseconds from the start of the Julian days. */
static int read_clock(sqlite3_vfs *vfs, sqlite3_int64 *now) {
  (void)vfs;
  *now = 210866760000000 + unix_ms;
  return SQLITE_OK;
}

static void set_clock(sqlite3_context *context, int count, sqlite3_value **arguments) {
  (void)context;
  (void)count;
  unix_ms = sqlite3_value_int64(arguments[0]);
}

int sqlite3_clock_init(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
  (void)error;
  SQLITE_EXTENSION_INIT2(api);
  sqlite3_vfs_find(NULL)->xCurrentTimeInt64 = read_clock;
  int rc = sqlite3_create_function(db, "set_clock", 1, SQLITE_UTF8, NULL, set_clock, NULL, NULL);
  return rc == SQLITE_OK ? SQLITE_OK_LOAD_PERMANENTLY : rc;
}
