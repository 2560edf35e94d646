#include "base/savepoint.h"

#include "base/query.h"

typedef struct Savepoint {
  bool outermost; /* the host had no transaction */

  /* After sqlite3_interrupt() no statement can be prepared or run, not even ROLLBACK. But SQLite
   * rolls back by itself when a write is interrupted, so one is kept ready for that. */
  sqlite3_stmt *tripwire;
} Savepoint;

static void arm(Call *call) {
  sqlite3_stmt *fresh = NULL;
  if (!call_check(call, sqlite3_prepare_v2(call->db, "BEGIN IMMEDIATE", -1, &fresh, NULL))) {
    sqlite3_finalize(fresh);
    return;
  }
  sqlite3_finalize(call->savepoint->tripwire);
  call->savepoint->tripwire = fresh;
}

static void discard(Call *call) {
  sqlite3_finalize(call->savepoint->tripwire);
  sqlite3_free(call->savepoint);
  call->savepoint = NULL;
}

void savepoint_open(Call *call) {
  if (!call_ok(call) || call->savepoint) return;
  call->savepoint = zalloc(sizeof(Savepoint));
  if (!call->savepoint) {
    call_fail(call, SQLITE_NOMEM, "out of memory");
    return;
  }
  call->savepoint->outermost = sqlite3_get_autocommit(call->db);
  arm(call);
  query_run(call, "savepoint", "");
  if ((call->rc & 0xff) == SQLITE_BUSY) {
    call_forgive(call);
    call_fail(call, SQLITE_ERROR,
              "cannot write from inside a statement that writes; call it from a SELECT");
  }
  if (!call_ok(call)) discard(call);
}

void savepoint_rearm(Call *call) {
  if (call_ok(call) && call->savepoint) arm(call);
}

/* A RELEASE that commits can be busy, so the outermost savepoint is undone by ROLLBACK. */
static void roll_back(sqlite3 *db, const Savepoint *savepoint) {
  if (sqlite3_get_autocommit(db)) return; /* the error made SQLite roll back */
  const char *sql = savepoint->outermost ? "ROLLBACK" : "ROLLBACK TO behalf; RELEASE behalf";
  if (sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_INTERRUPT) {
    sqlite3_step(savepoint->tripwire);
  }
}

void savepoint_close(Call *call) {
  if (!call->savepoint) return;
  query_run(call, "release", "");
  if (!call_ok(call)) roll_back(call->db, call->savepoint);
  discard(call);
}
