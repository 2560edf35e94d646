#include "scope/brief.h"

#include "scope/stack.h"

typedef struct Errand {
  Call *call;
  Work *work; /* NULL once it has run */
  void *argument;
} Errand;

static int run_errand(void *resource, int attempts) {
  (void)attempts;
  Errand *errand = resource;
  Work *work = errand->work;
  errand->work = NULL;
  if (work) work(errand->call, errand->argument);
  return 0;
}

/* The VFS "memdb" shares a database whose name starts with a slash. So one connection can open it
 * twice, and lock itself out. Returns NULL on failure, as in a SQLite that lacks this VFS. */
static sqlite3 *open_locked_database(Call *call) {
  const char *name = call_printf(call, "/behalf-%p", (void *)call->conn);
  const char *lock =
      call_printf(call, "ATTACH %Q AS twin; BEGIN; PRAGMA twin.user_version = 1", name);
  if (!call_ok(call)) return NULL;
  sqlite3 *db = NULL;
  int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_PRIVATECACHE;
  int rc = sqlite3_open_v2(name, &db, flags, "memdb");
  if (rc == SQLITE_OK) rc = sqlite3_exec(db, lock, NULL, NULL, NULL);
  if (rc == SQLITE_OK) return db;
  if (rc == SQLITE_NOMEM) call_out_of_memory(call);
  sqlite3_close(db);
  return NULL;
}

static void run_in_backup(Errand *errand, sqlite3 *locked, const char *schema) {
  sqlite3_busy_handler(locked, run_errand, errand);
  sqlite3_backup *backup = sqlite3_backup_init(locked, "main", errand->call->db, schema);
  int rc = backup ? sqlite3_backup_step(backup, 0) : sqlite3_errcode(locked);
  sqlite3_backup_finish(backup);
  sqlite3_busy_handler(locked, NULL, NULL);
  if (rc == SQLITE_NOMEM) call_out_of_memory(errand->call);
}

void briefly(Call *call, const char *schema, Work *work, void *argument) {
  Errand errand = {call, work, argument};
  if (call_ok(call) && !sqlite3_get_autocommit(call->db) &&
      sqlite3_txn_state(call->db, schema) == SQLITE_TXN_NONE) {
    Scopes *scopes = call->conn->scopes;
    if (!scopes->locked) scopes->locked = open_locked_database(call);
    if (scopes->locked) run_in_backup(&errand, scopes->locked, schema);
  }
  run_errand(&errand, 0);
}
