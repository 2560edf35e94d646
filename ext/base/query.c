#include "base/query.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>

#include "base/cache.h"
#include "base/token.h"

static void finalize(void *stmt) {
  sqlite3_finalize(stmt);
}

static sqlite3_stmt *prepare_sql(Call *call, const char *sql) {
  sqlite3_stmt *stmt = NULL;
  if (call_ok(call)) call_check(call, sqlite3_prepare_v2(call->db, sql, -1, &stmt, NULL));
  return stmt;
}

static int bind_value(sqlite3_stmt *stmt, int index, sqlite3_value *value) {
  if (!value) return sqlite3_bind_null(stmt, index);
  /* Bound as UTF-16, text would lose a leading U+FEFF. Reading it as UTF-8 converts it. */
  if (sqlite3_value_type(value) == SQLITE_TEXT && !sqlite3_value_text(value)) return SQLITE_NOMEM;
  return sqlite3_bind_value(stmt, index, value);
}

static int bind_one(sqlite3_stmt *stmt, int index, char type, va_list *args) {
  if (type == 't') {
    return sqlite3_bind_text(stmt, index, va_arg(*args, const char *), -1, SQLITE_TRANSIENT);
  }
  if (type == 's') {
    Text text = va_arg(*args, Text);
    return sqlite3_bind_text64(stmt, index, text.start, text.length, SQLITE_STATIC, SQLITE_UTF8);
  }
  if (type == 'x') {
    Text bytes = va_arg(*args, Text);
    return sqlite3_bind_blob64(stmt, index, bytes.start, bytes.length, SQLITE_TRANSIENT);
  }
  if (type == 'k') return sqlite3_bind_text(stmt, index, va_arg(*args, const char *), -1, NULL);
  if (type == 'i') return sqlite3_bind_int64(stmt, index, va_arg(*args, sqlite3_int64));
  if (type == 'b') return sqlite3_bind_int(stmt, index, va_arg(*args, int));
  assert(type == 'v');
  return bind_value(stmt, index, va_arg(*args, sqlite3_value *));
}

static void bind_all(Call *call, sqlite3_stmt *stmt, const char *types, va_list *args) {
  int count = sqlite3_bind_parameter_count(stmt);
  for (int i = 0; i < count && types[i] && call_ok(call); i++) {
    call_check(call, bind_one(stmt, i + 1, types[i], args));
  }
}

/* `step` is 0 for a template of one statement, and otherwise counts the statements from 1. */
static sqlite3_stmt *start_query(Call *call, Sql name, int step, const char *types, va_list *args) {
  Pieces pieces = 0;
  sqlite3_stmt *stmt = cache_borrow(call, name, step, &pieces);
  if (!stmt) {
    const char *sql = template_render_plain(call, name, &pieces);
    for (int i = 1; i < step; i++) sql = token_next(token_next_semicolon(token_first(sql))).start;
    stmt = prepare_sql(call, *sql ? sql : "SELECT NULL WHERE 0");
    if (stmt && !cache_adopt(call, name, step, pieces, stmt)) call_defer(call, finalize, stmt);
  }
  /* The build checks this, except where the template is in a variable. */
  if (call_ok(call) && !pieces && !step && *types &&
      (int)strlen(types) != sqlite3_bind_parameter_count(stmt)) {
    call_fail(call, SQLITE_INTERNAL, "%s does not take the values \"%s\"", sql_name(name), types);
  }
  bind_all(call, stmt, types, args);
  return call_ok(call) ? stmt : NULL;
}

sqlite3_stmt *query(Call *call, Sql name, const char *types, ...) {
  va_list args;
  va_start(args, types);
  sqlite3_stmt *stmt = start_query(call, name, 0, types, &args);
  va_end(args);
  return stmt;
}

int query_run(Call *call, Sql name, const char *types, ...) {
  Cleanup *mark = call->cleanups;
  va_list args;
  va_start(args, types);
  sqlite3_stmt *stmt = start_query(call, name, 0, types, &args);
  va_end(args);
  while (query_row(call, stmt)) continue;
  bool wrote = !sqlite3_stmt_readonly(stmt);
  call_unwind(call, mark);
  return call_ok(call) && wrote ? sqlite3_changes(call->db) : 0;
}

/* Past the last statement, and on failure, start_query() gives none that writes. */
int query_steps(Call *call, Sql name, const char *types, ...) {
  Cleanup *mark = call->cleanups;
  int changes = 0;
  for (int step = 1;; step++) {
    va_list args;
    va_start(args, types);
    sqlite3_stmt *stmt = start_query(call, name, step, types, &args);
    va_end(args);
    bool writes = !sqlite3_stmt_readonly(stmt);
    while (writes && query_row(call, stmt)) continue;
    call_unwind(call, mark);
    if (!writes) return call_ok(call) ? changes : 0;
    changes = sqlite3_changes(call->db);
  }
}

sqlite3_int64 query_int(Call *call, Sql name, const char *types, ...) {
  Cleanup *mark = call->cleanups;
  va_list args;
  va_start(args, types);
  sqlite3_stmt *stmt = start_query(call, name, 0, types, &args);
  va_end(args);
  sqlite3_int64 number = query_row(call, stmt) ? sqlite3_column_int64(stmt, 0) : 0;
  call_unwind(call, mark);
  return number;
}

/* The text must outlast the unwinding to `mark`, which frees the statement. */
static const char *first_text_then_unwind(Call *call, sqlite3_stmt *stmt, Cleanup *mark) {
  const char *text = query_row(call, stmt) ? query_column(call, stmt, 0) : NULL;
  sqlite3_str *copy = text ? sqlite3_str_new(call->db) : NULL;
  if (copy) sqlite3_str_appendall(copy, text);
  call_unwind(call, mark);
  return copy ? call_take(call, copy) : NULL;
}

const char *query_text(Call *call, Sql name, const char *types, ...) {
  Cleanup *mark = call->cleanups;
  va_list args;
  va_start(args, types);
  sqlite3_stmt *stmt = start_query(call, name, 0, types, &args);
  va_end(args);
  return first_text_then_unwind(call, stmt, mark);
}

const char *query_text_for(Call *call, Sql name, const Fields *fields) {
  Cleanup *mark = call->cleanups;
  return first_text_then_unwind(call, query_for(call, name, fields), mark);
}

Names query_names(Call *call, Sql name, const char *types, ...) {
  va_list args;
  va_start(args, types);
  sqlite3_stmt *stmt = start_query(call, name, 0, types, &args);
  va_end(args);
  Names names = {0};
  while (query_row(call, stmt)) names_add(call, &names, query_column(call, stmt, 0));
  return names;
}

sqlite3_stmt *query_sql(Call *call, const char *sql) {
  sqlite3_stmt *stmt = prepare_sql(call, sql);
  return call_defer(call, finalize, stmt) ? stmt : NULL;
}

sqlite3_stmt *query_for(Call *call, Sql name, const Fields *fields) {
  return query_sql(call, template_render(call, name, fields));
}

void query_script(Call *call, const char *sql) {
  if (call_ok(call)) call_check(call, sqlite3_exec(call->db, sql, NULL, NULL, NULL));
}

void query_bind(Call *call, sqlite3_stmt *stmt, const char *types, ...) {
  if (!call_ok(call)) return;
  sqlite3_reset(stmt);
  va_list args;
  va_start(args, types);
  bind_all(call, stmt, types, &args);
  va_end(args);
}

void query_bind_value(Call *call, sqlite3_stmt *stmt, int index, sqlite3_value *value) {
  if (call_ok(call)) call_check(call, bind_value(stmt, index, value));
}

bool query_row(Call *call, sqlite3_stmt *stmt) {
  if (!call_ok(call)) return false;
  int rc = sqlite3_step(stmt);
  return call_check(call, rc) && rc == SQLITE_ROW;
}

bool query_sound_row(Call *call, sqlite3_stmt *stmt) {
  if (!query_row(call, stmt)) return false;
  const char *fault = query_column(call, stmt, sqlite3_column_count(stmt) - 1);
  if (fault) call_error(call, "%s", fault);
  return call_ok(call);
}

/* Each sqlite3_column_ function takes the connection's mutex, which a call holds already, so this
 * uses just one. The type is read first, since running out of memory may leave the value NULL. */
Text query_peek(Call *call, sqlite3_stmt *stmt, int column) {
  sqlite3_value *value = call_ok(call) ? sqlite3_column_value(stmt, column) : NULL;
  if (!value || sqlite3_value_type(value) == SQLITE_NULL) return (Text){0};
  const char *text = (const char *)sqlite3_value_text(value);
  if (!text) call_out_of_memory(call);
  return (Text){text, text ? (size_t)sqlite3_value_bytes(value) : 0};
}

const char *query_column(Call *call, sqlite3_stmt *stmt, int column) {
  Text text = query_peek(call, stmt, column);
  const char *copy = text.start ? call_copy(call, text.start, text.length) : NULL;
  return call_ok(call) ? copy : NULL;
}
