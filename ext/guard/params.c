#include "guard/params.h"

Params *params_read(Call *call, const char *json) {
  enum { KEY, VALUE };
  Params *params = call_alloc(call, sizeof *params);
  if (!params || !json) return params;
  params->arena.call = call;
  call_defer(call, arena_clear, &params->arena);
  const char *kind = query_text(call, SQL(json_kind), "t", json);
  bool is_object = kind && strcmp(kind, "object") == 0;
  if (!is_object && !(kind && strcmp(kind, "array") == 0)) {
    call_error(call, "option \"params\" must be an array or an object, not %!.80Q", json);
  }
  sqlite3_stmt *stmt = query(call, SQL(parameter_values), "t", json);
  while (query_row(call, stmt)) {
    sqlite3_value *value = call_copy_value(call, sqlite3_column_value(stmt, VALUE));
    if (is_object) {
      map_put(&params->arena, &params->named, query_column(call, stmt, KEY), value);
      continue;
    }
    params->listed = (sqlite3_value **)call_grow(call, (void *)params->listed, params->count,
                                                 sizeof(sqlite3_value *));
    if (params->listed) params->listed[params->count++] = value;
  }
  return call_ok(call) ? params : NULL;
}

static bool has_bare_mark(const char *sql) {
  Token token = token_first(sql);
  while (token.length > 0 && !token_is(token, "?")) token = token_next(token);
  return token.length > 0;
}

/* SQLite gives no name to a bare ?, nor to a number that a statement skips. */
void params_bind(Call *call, Params *params, sqlite3_stmt *stmt, const char *sql) {
  int count = call_ok(call) ? sqlite3_bind_parameter_count(stmt) : 0;
  bool has_bare = count > 0 && has_bare_mark(sql);
  for (int i = 1; i <= count && call_ok(call); i++) {
    const char *name = sqlite3_bind_parameter_name(stmt, i);
    if (!name && !has_bare) continue;
    int number = !name ? ++params->taken : *name == '?' ? i : 0;
    sqlite3_value *value = number == 0               ? map_get(&params->named, name + 1)
                           : number <= params->count ? params->listed[number - 1]
                                                     : NULL;
    if (!value) {
      call_error(call, "parameter %!.80s has no value; give one in \"params\"",
                 number ? call_printf(call, "%d", number) : name);
    }
    if (has_bare && number > params->taken) params->taken = number; /* ? after ?2 is ?3 */
    if (number > params->used) params->used = number;
    query_bind_value(call, stmt, i, value);
  }
}

void params_finish(Call *call, Params *params) {
  if (params->used < params->count) {
    call_error(call, "\"params\" has %d values, and the SQL takes %d; give one for each",
               params->count, params->used);
  }
  params->taken = params->used = 0;
}
