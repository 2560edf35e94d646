#include "base/function.h"

#include "base/token.h"

/* After a dot, the name is a table's. */
static bool sql_calls(const char *sql, const char *function) {
  Token before = {"", 0};
  for (Token token = token_first(sql); token.length > 0; token = token_next(before = token)) {
    if (token_names(token, function) && !token_is(before, ".") &&
        token_is(token_next(token), "(")) {
      return true;
    }
  }
  return false;
}

bool caller_is_direct(sqlite3 *db, const char *function, int under_way) {
  if (sqlite3_txn_state(db, NULL) == SQLITE_TXN_NONE) return true; /* no table is in use */
  int callers = 0;
  for (sqlite3_stmt *stmt = NULL; callers <= under_way && (stmt = sqlite3_next_stmt(db, stmt));) {
    const char *sql = sqlite3_stmt_busy(stmt) ? sqlite3_sql(stmt) : NULL;
    callers += sql && sql_calls(sql, function);
  }
  return callers > under_way;
}
