/* usage: host DATABASE [LIBRARY] < SQL
 * Runs the SQL and prints its rows. Built with -DSQLITE_CORE, it has the amalgamation linked in;
 * otherwise it loads LIBRARY. */
#include <sqlite3.h>
#include <stdio.h>

#ifdef SQLITE_CORE
#include "behalf.h"
#endif

static int print_row(void *unused, int count, char **values, char **names) {
  (void)unused;
  (void)names;
  for (int i = 0; i < count; i++) {
    printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
  }
  return 0;
}

static char *read_input(void) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  for (int c; (c = getchar()) != EOF;) sqlite3_str_appendchar(text, 1, (char)c);
  return sqlite3_str_finish(text);
}

int main(int argc, char **argv) {
#ifdef SQLITE_CORE
  sqlite3_auto_extension((void (*)(void))sqlite3_behalf_init);
#endif
  sqlite3 *db = NULL;
  char *error = NULL, *sql = read_input();
  int rc = sqlite3_open(argv[1], &db);
  if (rc == SQLITE_OK && argc > 2) {
    sqlite3_enable_load_extension(db, 1);
    rc = sqlite3_load_extension(db, argv[2], NULL, &error);
  }
  if (rc == SQLITE_OK) rc = sqlite3_exec(db, sql, print_row, NULL, &error);
  if (rc == SQLITE_OK) rc = sqlite3_close(db);
  if (rc != SQLITE_OK) puts(error ? error : sqlite3_errstr(rc));
  sqlite3_free(error);
  sqlite3_free(sql);
  return rc != SQLITE_OK;
}
