#include "base/function.h"

#include <string.h>

#include "base/savepoint.h"

typedef struct Registration {
  Connection *conn;
  const Function *function;
  int under_way; /* calls that have yet to return */
} Registration;

/* Appends the arguments, each cut short. */
static void append_args(sqlite3_str *out, const Args *args) {
  enum { SHOWN = 160 };
  for (int i = 0; i < args->count; i++) {
    sqlite3_value *value = args->values[i];
    const char *text = sqlite3_value_type(value) == SQLITE_BLOB
                           ? "<blob>"
                           : (const char *)sqlite3_value_text(value);
    sqlite3_str_appendf(out, "%s%!.*Q%s", i ? ", " : " (given: ", SHOWN, text,
                        i + 1 == args->count ? ")" : "");
  }
}

/* A trigger's message is a constant, so the arguments are added to show which value it means. */
static void report_function_error(const Function *function, const Call *call, const Args *args) {
  static const char from_trigger[] = "behalf: ";
  const char *error = call->error ? call->error : sqlite3_errstr(call->rc);
  bool raised = strncmp(error, from_trigger, strlen(from_trigger)) == 0;

  sqlite3_str *out = sqlite3_str_new(NULL);
  sqlite3_str_appendf(out, "%s: %s", function->name, raised ? error + strlen(from_trigger) : error);
  if (raised) append_args(out, args);
  char *message = sqlite3_str_finish(out);
  if (message && call->rc != SQLITE_NOMEM) {
    sqlite3_result_error(args->context, message, -1);
    sqlite3_result_error_code(args->context, call->rc);
  } else {
    sqlite3_result_error_nomem(args->context);
  }
  sqlite3_free(message);
}

static bool is_permitted(const Connection *conn, const Function *function) {
  const char *const *name = conn->permitted;
  while (name && *name && strcmp(*name, function->name) != 0) name++;
  return !name || *name;
}

static void run_function(sqlite3_context *context, int argc, sqlite3_value **argv) {
  Registration *registration = sqlite3_user_data(context);
  const Function *function = registration->function;
  const Args args = {function, context, argc, argv};
  Call call = call_start(registration->conn);
  sqlite3_int64 rowid = sqlite3_last_insert_rowid(call.db);

  if (!is_permitted(call.conn, function)) {
    call_error(&call,
               "this connection only reads, since behalf_read_only() was called; use another");
  } else if (argc < function->min_args || argc > function->max_args) {
    call_error(&call, "wrong number of arguments; call it as %s(%s)", function->name,
               function->signature);
  } else if (function->callers != SQLITE_INNOCUOUS &&
             !caller_is_direct(call.db, function->name, registration->under_way)) {
    call_error(
        &call,
        "cannot be called from a view, a trigger or a table's definition; call it from a SELECT");
  } else {
    registration->under_way++;
    function->run(&call, &args);
    registration->under_way--;
  }
  call_unwind(&call, NULL);
  call.schema = "main";
  savepoint_close(&call);

  sqlite3_set_last_insert_rowid(call.db, rowid);
  if (!call_ok(&call)) report_function_error(function, &call, &args);
  call_finish(&call);
}

static void unregister_function(void *resource) {
  Registration *registration = resource;
  connection_release(registration->conn);
  sqlite3_free(registration);
}

void functions_register(Call *call, const Function *functions, size_t count) {
  for (const Function *function = functions; call_ok(call) && function < functions + count;
       function++) {
    Registration *registration = sqlite3_malloc(sizeof *registration);
    if (!registration) {
      call_out_of_memory(call);
      return;
    }
    *registration = (Registration){connection_retain(call->conn), function, 0};
    int flags = SQLITE_UTF8 | function->callers;
    call_check(call, sqlite3_create_function_v2(call->db, function->name, -1, flags, registration,
                                                run_function, NULL, NULL, unregister_function));
  }
}

void module_register(Call *call, const char *name, const sqlite3_module *module) {
  if (!call_ok(call)) return;
  call_check(call, sqlite3_create_module_v2(call->db, name, module, connection_retain(call->conn),
                                            connection_release));
}

sqlite3_value *arg_value(const Args *args, int index) {
  return index < args->count ? args->values[index] : NULL;
}

const char *optional_text(Call *call, sqlite3_value *value, const char *what) {
  if (!call_ok(call) || !value || sqlite3_value_type(value) == SQLITE_NULL) return NULL;
  if (sqlite3_value_type(value) == SQLITE_BLOB) {
    call_error(call, "%s is a BLOB; pass it as text", what);
    return NULL;
  }
  const char *text = (const char *)sqlite3_value_text(value);
  if (!text) {
    call_out_of_memory(call);
  } else if (strlen(text) != (size_t)sqlite3_value_bytes(value)) {
    call_error(call, "%s holds a NUL character; remove it", what);
  }
  return call_ok(call) ? text : NULL;
}

const char *required_text(Call *call, sqlite3_value *value, const char *what) {
  const char *text = optional_text(call, value, what);
  if (text && *text) return text;
  call_error(call, "%s is %s; give one", what, text ? "empty" : "NULL");
  return "";
}

void return_text(const Args *args, const char *text) {
  sqlite3_result_text(args->context, text, -1, SQLITE_TRANSIENT);
}
