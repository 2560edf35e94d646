/* The entry point: it knows the subjects, and registers what each offers. */
#include "conversation/conversation.h"
#include "forget/forget.h"
#include "guard/guard.h"
#include "import/import.h"
#include "query/functions.h"
#include "restore/restore.h"
#include "rules/rules.h"
#include "schema/finder.h"
#include "schema/objects.h"
#include "scope/scope.h"
#include "scope/stack.h"
#include "script/script.h"
#include "seal/seal.h"
#include "track/track.h"
#include "undo/undo.h"

#ifndef BEHALF_ONE_UNIT
SQLITE_EXTENSION_INIT1
#endif

enum { OLDEST_SQLITE = 3037000 };

/* For a connection that runs visitors' SQL. A function stays usable only if it is listed here, so
 * list none that writes, opens a scope or reads a file. Table-valued functions do none of those. */
static void read_only_function(Call *call, const Args *args) {
  static const char *const readers[] = {"behalf_context",
                                        "behalf_current",
                                        "behalf_graph",
                                        "behalf_read_only",
                                        "behalf_tip",
                                        "behalf_version",
                                        NULL};
  (void)args;
  call->conn->permitted = readers;
}

static void register_all(Call *call) {
  static const Catalog catalog = {.reread = SQL(reread_messages),
                                  .mend_tables = repair_for_upgrade,
                                  .grant_triggers = grants_table_triggers,
                                  .refresh_grants = grants_refresh,
                                  .rename_in_grants = grants_follow_rename};
  /* scope_publish comes last, because it marks the connection as loaded. */
  static void (*const steps[])(Call *) = {
      cache_register,   finder_register,  setup_register,      scope_register,   seal_register,
      rules_register,   move_register,    undo_register,       diff_register,    forget_register,
      track_register,   repair_register,  alter_register,      session_register, turn_register,
      message_register, request_register, transcript_register, history_register, blame_register,
      why_register,     effects_register, lineage_register,    check_register,   graph_register,
      asof_register,    restore_register, script_register,     import_register,  grants_register,
      run_register,     decide_register,  scope_publish};

  static const Function read_only = {"behalf_read_only", "", 0, 0, read_only_function,
                                     SQLITE_DIRECTONLY};

  call->conn->catalog = &catalog;
  scopes_create(call);
  scope_inherit(call);
  functions_register(call, &read_only, 1);
  for (size_t i = 0; i < COUNT(steps) && call_ok(call); i++) steps[i](call);
}

#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
    int sqlite3_behalf_init(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
#ifndef SQLITE_CORE
  /* The table of routines is one for the whole library, and open connections are using it. */
  if (sqlite3_api && sqlite3_api != api) {
    *error = api->mprintf(
        "behalf is loaded by another copy of SQLite in this process; load a copy of its file");
    return SQLITE_ERROR;
  }
#endif
  SQLITE_EXTENSION_INIT2(api);
  if (sqlite3_libversion_number() < OLDEST_SQLITE) {
    *error = sqlite3_mprintf("behalf needs SQLite 3.37.0 or later, and this is %s; upgrade SQLite",
                             sqlite3_libversion());
    return SQLITE_ERROR;
  }

  Connection *conn = connection_new(db);
  if (!conn) {
    *error = sqlite3_mprintf("behalf: out of memory");
    return SQLITE_NOMEM;
  }
  Call call = call_start(conn);
  if (!scope_is_published(&call)) register_all(&call);
  int rc = call.rc;
  if (rc != SQLITE_OK) {
    *error = sqlite3_mprintf("behalf: %s", rc == SQLITE_NOMEM ? sqlite3_errstr(rc) : call.error);
  }
  call_finish(&call);
  connection_release(conn);
  return rc;
}
