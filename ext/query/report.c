#include "query/check.h"

void report(Check *check, const char *object, const char *problem, const char *remedy) {
  const char *schema = check->call->schema;
  if (strcmp(schema, "main") != 0) object = call_printf(check->call, "%s.%s", schema, object);
  sqlite3_str_appendf(check->values, "%s(%Q, %Q, %Q)",
                      sqlite3_str_length(check->values) ? ", " : "VALUES ", problem, object,
                      remedy);
}

const char *report_fault(Check *check, const Object *object) {
  return call_printf(check->call, "%s %s is %s", object->type, object->name,
                     object->state == OBJECT_MISSING ? "missing" : "altered or out of date");
}

bool report_failure(Check *check, const char *object, const char *problem, const char *remedy) {
  Call *call = check->call;
  if ((call->rc & 0xff) != SQLITE_ERROR) return false;
  report(check, object, call_printf(call, "%s: %s", problem, call_take_error(call)), remedy);
  return true;
}

bool report_suspension(Check *check, const char *table) {
  if (!query_int(check->call, SQL(is_suspended), "t", table)) return false;
  report(check, table, "it is suspended for a migration, so writes go unrecorded and obey no rule",
         call_printf(check->call, "finish the migration, and run SELECT behalf_resume(%s)",
                     check->address));
  return true;
}
