#include "base/names.h"

#include "base/query.h"

void names_add(Call *call, Names *names, const char *text) {
  Name *name = call_alloc(call, sizeof *name);
  if (!name) return;
  name->text = text ? text : "";
  *(names->last ? &names->last->next : &names->first) = name;
  names->last = name;
}

bool names_have(Names names, const char *text) {
  for (const Name *name = names.first; name; name = name->next) {
    if (sqlite3_stricmp(name->text, text) == 0) return true;
  }
  return false;
}

const char *names_join(Call *call, Names names, const char *format) {
  sqlite3_str *out = sqlite3_str_new(call->db);
  for (const Name *name = names.first; name; name = name->next) {
    sqlite3_str_appendf(out, format, name->text);
    if (name->next) sqlite3_str_appendall(out, ", ");
  }
  return call_take(call, out);
}

const char *names_either(Call *call, Names names) {
  sqlite3_str *out = sqlite3_str_new(call->db);
  for (const Name *name = names.first; name; name = name->next) {
    sqlite3_str_appendall(out, name->text);
    if (name->next) sqlite3_str_appendall(out, name->next->next ? ", " : " or ");
  }
  return call_take(call, out);
}

Names database_names(Call *call) {
  enum { SEQ, NAME, TEMP_SEQ = 1 };
  Names names = {0};
#if SQLITE_VERSION_NUMBER >= 3039000
  /* An authorizer may forbid the pragma. */
  if (sqlite3_libversion_number() >= 3039000) {
    const char *name = NULL;
    for (int seq = 0; (name = sqlite3_db_name(call->db, seq)); seq++) {
      if (seq != TEMP_SEQ) names_add(call, &names, call_printf(call, "%s", name));
    }
    return names;
  }
#endif
  sqlite3_stmt *stmt = query_sql(call, "PRAGMA database_list");
  while (query_row(call, stmt)) {
    if (sqlite3_column_int(stmt, SEQ) != TEMP_SEQ) {
      names_add(call, &names, query_column(call, stmt, NAME));
    }
  }
  return names;
}
