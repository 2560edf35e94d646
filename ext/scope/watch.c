/* SQLite tells a virtual table how each transaction that wrote to it ends. So we write no rows to
 * an empty one, and need not take the host's commit and rollback hooks. There are two such tables,
 * because each has a price:
 *
 *   main.behalf_watch        always exists, but writing it takes the file's write lock;
 *   temp.behalf_transaction  takes no lock, but must be created. That changes the schema, so if
 *                            that transaction rolls back, SQLite aborts the running reads.
 *
 * Both are written briefly (see brief.h). The table still hears the end of the host's transaction,
 * but a rollback does not drop it, and a transaction that only reads calls no commit hook. */
#include "scope/scope.h"

#include "scope/brief.h"
#include "scope/stack.h"

static Scopes *scopes_of(sqlite3_vtab *vtab) {
  return empty_table_connection(vtab)->scopes;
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
  scopes_of(vtab)->watching = true;
  return SQLITE_OK;
}

static int watch_end(sqlite3_vtab *vtab) {
  scopes_of(vtab)->watching = false;
  scopes_end_transaction(scopes_of(vtab));
  return SQLITE_OK;
}

void watch_register(Call *call) {
  static const sqlite3_module module = {.xCreate = empty_table_connect,
                                        .xConnect = empty_table_connect,
                                        .xDisconnect = empty_table_disconnect,
                                        .xDestroy = watch_destroy,
                                        .xUpdate = watch_update,
                                        .xBegin = watch_begin,
                                        .xCommit = watch_end,
                                        .xRollback = watch_end,
                                        EMPTY_TABLE_READING};
  module_register(call, WATCH_MODULE, &module);
}

/* After sqlite3_deserialize(), older versions of SQLite leave a module's own table pointing at the
 * schema that they freed. Registering the module again makes a new table. */
static void write_in_main(Call *call, void *unused) {
  (void)unused;
  sqlite3_vfs *vfs = NULL;
  sqlite3_file_control(call->db, "main", SQLITE_FCNTL_VFS_POINTER, (void *)&vfs);
  if (vfs && strcmp(vfs->zName, "memdb") == 0) watch_register(call);
  query_run(call, SQL(watch_in_main), "");
}

/* A table that this transaction created is listening already, and gets no call of xBegin. So the
 * proof is that the statement writes, which it does not if an authorizer says SQLITE_IGNORE. */
static void write_in_temp(Call *call, const char *creation) {
  if (creation) query_script(call, creation);
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *stmt = query(call, SQL(watch_in_temp), "");
  query_row(call, stmt);
  if (call_ok(call) && !sqlite3_stmt_readonly(stmt)) call->conn->scopes->watching = true;
  call_unwind(call, mark);
}

/* The pragma acts as it is parsed; running it would only expire the host's statements. It works
 * after sqlite3_interrupt(), which the parser notices only at white space and at the text's end. */
static void set_query_only(Call *call, const char *pragma) {
  sqlite3_stmt *stmt = NULL;
  call_check(call, sqlite3_prepare_v2(call->db, pragma, -1, &stmt, NULL));
  sqlite3_finalize(stmt);
}

/* PRAGMA query_only forbids even this write, and may be lifted before the transaction ends. */
static void write_in_temp_regardless(Call *call, void *creation) {
  write_in_temp(call, creation);
  if (call->rc != SQLITE_READONLY) return;
  call_forgive(call);
  set_query_only(call, "PRAGMA\"query_only\"=OFF;");
  write_in_temp(call, creation);
  set_query_only(call, "PRAGMA\"query_only\"=ON;");
}

/* Whether to try another way. An error that only rules out the last way is dropped. */
static bool is_unheard(Call *call) {
  int rc = call->rc & 0xff;
  if (rc == SQLITE_ERROR || rc == SQLITE_AUTH || rc == SQLITE_BUSY || rc == SQLITE_LOCKED ||
      rc == SQLITE_READONLY) {
    call_forgive(call);
  }
  return call_ok(call) && !call->conn->scopes->watching;
}

static void watch_in_main(Call *call) {
  if (is_unheard(call)) briefly(call, "main", write_in_main, NULL);
}

static void watch_in_temp(Call *call, const char *creation) {
  if (is_unheard(call)) briefly(call, "temp", write_in_temp_regardless, (void *)creation);
}

/* The statement that opens the scope is one of them. */
static int running_statements(sqlite3 *db) {
  int running = 0;
  for (sqlite3_stmt *stmt = NULL; (stmt = sqlite3_next_stmt(db, stmt));) {
    running += sqlite3_stmt_busy(stmt);
  }
  return running;
}

/* The ways are in the order of what they cost the host. */
void watch_transaction(Call *call) {
  if (!call_ok(call)) return;
  if (sqlite3_txn_state(call->db, "main") == SQLITE_TXN_WRITE) watch_in_main(call);
  watch_in_temp(call, NULL);
  if (!is_unheard(call)) return;

  const char *creation = template_render(call, SQL(create_transaction_watch), NULL);
  int running = running_statements(call->db);
  if (running > 1 || sqlite3_txn_state(call->db, NULL) != SQLITE_TXN_NONE) {
    creation = call_printf(call, "%s;%s", creation, template_render(call, SQL(spare_reads), NULL));
  }
  if (running > 1) watch_in_main(call);
  watch_in_temp(call, creation);
  watch_in_main(call);
  /* A brief write cannot wait for a busy database. This one can, and keeps its lock. */
  if ((call->rc & 0xff) == SQLITE_BUSY && is_unheard(call)) {
    write_in_main(call, NULL);
    if (!call_ok(call)) return;
  }
  if (is_unheard(call)) {
    call_fail(call, SQLITE_AUTH,
              "cannot learn when this transaction ends; let the connection's authorizer allow "
              "creating and writing temp.behalf_transaction, or open the scope before BEGIN");
  }
}
