#include "base/pragma.h"

#include "base/query.h"

typedef struct Setting {
  sqlite3 *db;
  const char *restore;
} Setting;

/* The parser looks for an interrupt only at white space and at the end of the text. */
static const char *statement(Call *call, const char *name, const char *value) {
  return call_printf(call, "PRAGMA\"%w\".%s%s%s;", call->schema, name, *value ? "=" : "", value);
}

static void restore(void *resource) {
  const Setting *setting = resource;
  sqlite3_exec(setting->db, setting->restore, NULL, NULL, NULL);
}

int pragma_read(Call *call, const char *name) {
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *stmt = query_sql(call, statement(call, name, ""));
  int value = query_row(call, stmt) ? sqlite3_column_int(stmt, 0) : 0;
  call_unwind(call, mark);
  return value;
}

void pragma_override(Call *call, const char *name, const char *value, const char *was) {
  const char *undo = statement(call, name, was);
  Setting *setting = call_alloc(call, sizeof *setting);
  if (!setting) return;
  *setting = (Setting){call->db, undo};
  if (call_defer(call, restore, setting)) query_script(call, statement(call, name, value));
}
