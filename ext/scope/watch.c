#include "scope/scope.h"

#include "scope/stack.h"

static Scopes *scopes_of(sqlite3_vtab *vtab) {
  return empty_table_connection(vtab)->scopes;
}

/* Distinct from xConnect, or the module would be a table in main as well. */
static int watch_create(sqlite3 *db, void *connection, int argc, const char *const *argv,
                        sqlite3_vtab **out, char **error) {
  return empty_table_connect(db, connection, argc, argv, out, error);
}

/* A dropped table would not hear the end. */
static int watch_destroy(sqlite3_vtab *vtab) {
  return scopes_of(vtab)->watching ? SQLITE_LOCKED : empty_table_disconnect(vtab);
}

static int watch_update(sqlite3_vtab *vtab, int argc, sqlite3_value **argv, sqlite3_int64 *rowid) {
  (void)vtab, (void)argc, (void)argv;
  *rowid = 0;
  return SQLITE_READONLY;
}

static int watch_begin(sqlite3_vtab *vtab) {
  (void)vtab;
  return SQLITE_OK;
}

static int watch_end(sqlite3_vtab *vtab) {
  scopes_of(vtab)->watching = false;
  scopes_end_transaction(scopes_of(vtab));
  return SQLITE_OK;
}

void watch_register(Call *call) {
  static const sqlite3_module module = {.xCreate = watch_create,
                                        .xConnect = empty_table_connect,
                                        .xDisconnect = empty_table_disconnect,
                                        .xDestroy = watch_destroy,
                                        .xUpdate = watch_update,
                                        .xBegin = watch_begin,
                                        .xCommit = watch_end,
                                        .xRollback = watch_end,
                                        EMPTY_TABLE_READING};
  module_register(call, "behalf_watch", &module);
}

/* The table is missing at first, and after a rollback or PRAGMA temp_store has taken it away. */
static void enlist(Call *call) {
  query_run(call, SQL(watch_transaction), "");
  if (call->rc != SQLITE_ERROR) return;
  call_forgive(call);
  query_script(call, template_render(call, SQL(create_transaction_watch), NULL));
  query_run(call, SQL(watch_transaction), "");
}

void watch_transaction(Call *call) {
  if (!call_ok(call) || call->conn->scopes->watching) return;
  enlist(call);
  if (call->rc == SQLITE_READONLY) {
    /* PRAGMA query_only forbids even this. The pragma may be lifted before the transaction ends. */
    call_forgive(call);
    query_script(call, "PRAGMA query_only = OFF");
    enlist(call);
    /* This must work after sqlite3_interrupt() too. The pragma acts as it is parsed, and the parser
     * looks for an interrupt only at white space and at the end of the text. */
    call_check(call, sqlite3_exec(call->db, "PRAGMA\"query_only\"=ON;", NULL, NULL, NULL));
  }
  call->conn->scopes->watching = call_ok(call);
}
