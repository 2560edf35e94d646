/* The entry point: it knows the subjects, and registers what each offers. */
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT1

#include "base/cache.h"
#include "conversation/message.h"
#include "conversation/request.h"
#include "conversation/session.h"
#include "conversation/transcript.h"
#include "conversation/turn.h"
#include "forget/forget.h"
#include "import/functions.h"
#include "query/asof/module.h"
#include "query/blame.h"
#include "query/check.h"
#include "query/effects.h"
#include "query/graph/graph.h"
#include "query/history.h"
#include "query/lineage.h"
#include "query/why.h"
#include "rules/functions.h"
#include "rules/move.h"
#include "schema/install.h"
#include "scope/functions.h"
#include "scope/setup.h"
#include "scope/stack.h"
#include "scope/watch.h"
#include "seal/functions.h"
#include "track/alter_functions.h"
#include "track/functions.h"
#include "track/repair.h"
#include "undo/undo.h"

enum { OLDEST_SQLITE = 3037000 };

static int register_all(Connection *conn) {
  static const Function *const function_lists[] = {
      setup_functions,   scope_functions,   session_functions, track_functions,  turn_functions,
      message_functions, request_functions, context_functions, repair_functions, rule_functions,
      status_functions,  undo_functions,    graph_functions,   import_functions, migrate_functions,
      seal_functions,    forget_functions};
  static const RowSource *const row_sources[] = {
      &history_source,   &blame_source,       &check_source,   &transcript_source, &carried_source,
      &ancestors_source, &descendants_source, &effects_source, &why_source};

  static const Catalog catalog = {
      .objects = SQL(core_schema), .rows = SQL(core_rows), .mend_tables = repair_for_upgrade};

  conn->catalog = &catalog;
  int rc = scopes_create(conn);
  if (rc == SQLITE_OK) rc = cache_register(conn);
  if (rc == SQLITE_OK) rc = watch_register(conn);
  if (rc == SQLITE_OK) rc = asof_register(conn);
  for (size_t i = 0; rc == SQLITE_OK && i < COUNT(function_lists); i++) {
    rc = functions_register(conn, function_lists[i]);
  }
  for (size_t i = 0; rc == SQLITE_OK && i < COUNT(row_sources); i++) {
    rc = rows_register(conn, row_sources[i]);
  }
  /* Last, because it marks the connection as loaded. */
  return rc == SQLITE_OK ? scope_publish(conn) : rc;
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
  if (!scope_is_published(&call) && call_ok(&call) && call_check(&call, register_all(conn))) {
    scope_expire_statements(&call);
  }
  int rc = call.rc;
  if (rc != SQLITE_OK) {
    *error = sqlite3_mprintf("behalf: %s", rc == SQLITE_NOMEM ? sqlite3_errstr(rc) : call.error);
  }
  call_finish(&call);
  connection_release(conn);
  return rc;
}
