#include "base/pragma.h"

#include "base/query.h"

#include <stdlib.h>

typedef struct PragmaRestore {
  sqlite3 *db;
  const char *restore;
} PragmaRestore;

/* The parser looks for an interrupt only at white space and at the end of the text. */
static const char *pragma_statement(Call *call, const char *name, const char *value) {
  return call_printf(call, "PRAGMA\"%w\".%s%s%s;", call->schema, name, *value ? "=" : "", value);
}

static void restore_pragma(void *resource) {
  const PragmaRestore *setting = resource;
  sqlite3_exec(setting->db, setting->restore, NULL, NULL, NULL);
}

const char *pragma_text(Call *call, const char *name) {
  sqlite3_stmt *stmt = query_sql(call, pragma_statement(call, name, ""));
  const char *text = query_row(call, stmt) ? query_column(call, stmt, 0) : NULL;
  sqlite3_reset(stmt);
  return text ? text : "";
}

int pragma_number(Call *call, const char *name) {
  return (int)strtol(pragma_text(call, name), NULL, 10);
}

void pragma_override(Call *call, const char *name, const char *value, const char *was) {
  const char *undo = pragma_statement(call, name, was);
  PragmaRestore *setting = call_alloc(call, sizeof *setting);
  if (!setting) return;
  *setting = (PragmaRestore){call->db, undo};
  if (call_defer(call, restore_pragma, setting))
    query_script(call, pragma_statement(call, name, value));
}

sqlite3_stmt *pragma_about(Call *call, const char *pragma, const char *name) {
  return query_sql(call, call_printf(call, "PRAGMA \"%w\".%s(%Q)", call->schema, pragma, name));
}
