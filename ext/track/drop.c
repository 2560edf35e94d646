#include "track/track.h"

static void enforce_foreign_keys(Call *call, bool enforced) {
  savepoint_brace(call);
  sqlite3_db_config(call->db, SQLITE_DBCONFIG_ENABLE_FKEY, (int)enforced, NULL);
  savepoint_rearm(call);
}

static void resume_foreign_keys(void *call) {
  enforce_foreign_keys(call, true);
}

void drop_suspend_foreign_keys(Call *call) {
  if (!pragma_number(call, "foreign_keys") || !call_defer(call, resume_foreign_keys, call)) return;
  enforce_foreign_keys(call, false);
}

void drop_explain_lock(Call *call) {
  if (call->rc != SQLITE_LOCKED) return;
  call_forgive(call);
  call_fail(call, SQLITE_LOCKED,
            "no table or index can be dropped while this connection is reading; finish its other "
            "statements, and make the call in a SELECT that reads no table");
}
