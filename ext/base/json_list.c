#include "base/json_list.h"

#include "base/query.h"

static void free_list(void *list) {
  sqlite3_free(sqlite3_str_finish(list));
}

JsonList *json_list_new(Call *call) {
  JsonList *list = sqlite3_str_new(call->db);
  return call_defer(call, free_list, list) ? list : NULL;
}

void json_list_add_json(Call *call, JsonList *list, const char *json) {
  if (call_ok(call)) sqlite3_str_appendf(list, "%s%s", sqlite3_str_length(list) ? "," : "", json);
}

void json_list_add(Call *call, JsonList *list, const char *text) {
  json_list_add_json(call, list, query_text(call, SQL(json_quote), "t", text));
}

void json_list_add_skipped(Call *call, JsonList *list, const char *table, const char *reason) {
  json_list_add_json(call, list, query_text(call, SQL(skipped_json), "tt", table, reason));
}

const char *json_list_text(Call *call, JsonList *list) {
  int rc = call_ok(call) ? sqlite3_str_errcode(list) : SQLITE_OK;
  if (rc != SQLITE_OK) call_fail(call, rc, "%s", sqlite3_errstr(rc));
  return call_ok(call) ? call_printf(call, "[%s]", sqlite3_str_value(list)) : "";
}

const char *json_of_names(Call *call, Names names) {
  JsonList *list = json_list_new(call);
  for (const Name *name = names.first; name; name = name->next)
    json_list_add(call, list, name->text);
  return json_list_text(call, list);
}
