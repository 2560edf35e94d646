/* After sqlite3_interrupt(), or once SQLite has run out of memory, no statement can be prepared or
 * run until the host's has ended, not even ROLLBACK. But SQLite rolls back by itself when either
 * befalls a statement that may write. So one is kept ready, the tripwire, and calls that nest share
 * it. It counts as a writer though it takes no lock, and it can be left standing on its row, where
 * it does not expire. */
#include "base/savepoint.h"

#include "base/query.h"

typedef struct Savepoint {
  bool outermost; /* the host had no transaction */
  bool owns_tripwire;
} Savepoint;

bool savepoint_is_outermost(const Call *call) {
  return call->savepoint && call->savepoint->outermost;
}

void savepoint_brace(Call *call) {
  if (call->savepoint && !sqlite3_stmt_busy(call->conn->tripwire)) {
    sqlite3_step(call->conn->tripwire);
  }
}

void savepoint_rearm(Call *call) {
  if (!call_ok(call) || !call->savepoint) return;
  sqlite3_stmt *fresh = NULL;
  if (call_check(call, sqlite3_prepare_v2(call->db, "PRAGMA journal_mode", -1, &fresh, NULL))) {
    sqlite3_finalize(call->conn->tripwire);
    call->conn->tripwire = fresh;
  }
}

static void discard_savepoint(Call *call) {
  if (call->savepoint->owns_tripwire) {
    sqlite3_finalize(call->conn->tripwire);
    call->conn->tripwire = NULL;
  }
  sqlite3_free(call->savepoint);
  call->savepoint = NULL;
}

void savepoint_open(Call *call) {
  if (!call_ok(call) || call->savepoint) return;
  call->savepoint = sqlite3_malloc(sizeof(Savepoint));
  if (!call->savepoint) {
    call_out_of_memory(call);
    return;
  }
  *call->savepoint = (Savepoint){sqlite3_get_autocommit(call->db), !call->conn->tripwire};
  savepoint_rearm(call);
  bool armed = call_ok(call);
  query_run(call, SQL(savepoint), "");
  if (armed && (call->rc & 0xff) == SQLITE_BUSY) {
    call_forgive(call);
    call_error(call, "cannot write from inside a statement that writes; call it from a SELECT");
  }
  if (!call_ok(call)) discard_savepoint(call);
}

/* A RELEASE that commits can be busy, so the outermost savepoint is undone by ROLLBACK. */
static void roll_back(Call *call) {
  sqlite3 *db = call->db;
  if (sqlite3_get_autocommit(db)) return; /* the error made SQLite roll back */
  savepoint_brace(call);
  const char *sql = call->savepoint->outermost ? "ROLLBACK" : "ROLLBACK TO behalf";
  if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK) sqlite3_step(call->conn->tripwire);
  sqlite3_reset(call->conn->tripwire);
  if (!sqlite3_get_autocommit(db)) sqlite3_exec(db, "RELEASE behalf", NULL, NULL, NULL);
}

void savepoint_close(Call *call) {
  if (!call->savepoint) return;
  if (sqlite3_stmt_busy(call->conn->tripwire)) savepoint_rearm(call);
  query_run(call, SQL(release), "");
  if (!call_ok(call)) roll_back(call);
  discard_savepoint(call);
}
