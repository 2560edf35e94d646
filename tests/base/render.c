/* usage: render 'NAME [ARGUMENT...]' SETUP
 *
 * Prints a template, for `make sql`. SETUP is SQL for an empty database. The template gets the
 * fields of the last table that SETUP creates, and those of that table's first rule. */
#define SQLITE_CORE /* this file calls SQLite directly */
#include <stdio.h>

#include "base/query.h"
#include "capture/describe.h"
#include "rules/rules.h"
#include "schema/install.h"

int sqlite3_behalf_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

static const Fields *describe_last_table(Call *call) {
  sqlite3_stmt *last = query_sql(call,
                                 "SELECT name FROM sqlite_master WHERE type = 'table'"
                                 " AND name NOT GLOB 'behalf_*' ORDER BY rowid DESC");
  if (!query_row(call, last)) return NULL;
  const char *name = query_column(call, last, 0);
  query_script(call, call_printf(call, "SELECT behalf_track(%Q)", name));
  Tracking *tracking = registry_open(call, name);
  Rule *rule = rules_load(call, name);
  if (!rule) return describe(call, tracking);
  rule_plan(call, rule, tracking);
  return rule->fields;
}

int main(int argc, char **argv) {
  if (argc != 3 || !*argv[1]) {
    (void)fputs("usage: make sql NAME='template [argument...]' [SETUP='CREATE TABLE ...']\n",
                stderr);
    return 2;
  }
  sqlite3 *db = NULL;
  sqlite3_auto_extension((void (*)(void))sqlite3_behalf_init);
  Connection *conn = sqlite3_open(":memory:", &db) == SQLITE_OK ? connection_new(db) : NULL;
  if (!conn) return 1;
  Call call = call_start(conn);
  query_script(&call, argv[2]);
  const Fields *fields = describe_last_table(&call);
  if (!schema_present(&call)) call.assumed_pieces = parts_usual();
  const char *sql = template_render_stored(&call, (Sql)argv[1], fields);
  int failed = !call_ok(&call);
  (void)fprintf(failed ? stderr : stdout, "%s\n", failed ? call.error : sql);
  call_finish(&call);
  connection_release(conn);
  sqlite3_close(db);
  return failed;
}
