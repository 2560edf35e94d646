#include "undo/foreign_keys.h"

bool foreign_keys_are_broken(sqlite3 *db) {
  int broken = 0, unused = 0;
  sqlite3_db_status(db, SQLITE_DBSTATUS_DEFERRED_FKS, &broken, &unused, 0);
  return broken != 0;
}

/* This pragma takes effect when it is prepared. Running it would also expire the host's statement,
 * which would then fail at the next table that it opens, with the undo done. */
static int set_deferring(sqlite3 *db, bool on) {
  sqlite3_stmt *stmt = NULL;
  int rc = sqlite3_prepare_v2(
      db, on ? "PRAGMA defer_foreign_keys = ON" : "PRAGMA defer_foreign_keys = OFF", -1, &stmt,
      NULL);
  sqlite3_finalize(stmt);
  return rc;
}

static void stop_deferring(void *db) {
  set_deferring(db, false);
}

bool foreign_keys_defer(Call *call) {
  if (foreign_keys_are_broken(call->db)) return false;
  if (!pragma_number(call, "defer_foreign_keys")) {
    call_defer(call, stop_deferring, call->db);
    if (call_ok(call)) call_check(call, set_deferring(call->db, true));
  }
  return true;
}
