#include "scope/scope.h"

#include "schema/install.h"

static const char VERSION[] = "0.2.0";

static void version_function(Call *call, const Args *args) {
  (void)call;
  return_text(args, VERSION);
}

static void init_function(Call *call, const Args *args) {
  enum { SYSTEM, TASKS, PRICES, PARTS, SCHEMA };
  Option options[] = {[SYSTEM] = {.key = "system"},
                      [TASKS] = {.key = "tasks", .kind = OPTION_FLAG},
                      [PRICES] = {.key = "prices", .kind = OPTION_FLAG},
                      [PARTS] = {.key = "parts", .kind = OPTION_LIST},
                      [SCHEMA] = {.key = "schema"}};
  options_read(call, arg_value(args, 0), options, COUNT(options));
  options_use_schema(call, &options[SCHEMA]);

  if (options[PARTS].text) {
    schema_require_parts(call, parts_named(call, options[PARTS].list));
  } else {
    schema_begin_write(call);
  }
  if (options[SYSTEM].text) query_run(call, SQL(set_system_id), "t", options[SYSTEM].text);
  if (options[TASKS].flag) ready_tasks_create(call);
  if (options[PRICES].flag) schema_require(call, PIECE(prices));
  sqlite3_result_int64(args->context, query_int(call, SQL(read_format), ""));
}

static void actor_function(Call *call, const Args *args) {
  const char *id = required_text(call, arg_value(args, 0), "the actor's id");
  const char *kind = required_text(call, arg_value(args, 1), "the actor's kind");
  const char *name = optional_text(call, arg_value(args, 2), "the actor's name");
  Option schema = {.key = "schema"};
  options_read(call, arg_value(args, 3), &schema, 1);
  options_use_schema(call, &schema);

  schema_begin_write(call);
  query_run(call, SQL(register_actor), "tttb", id, kind, name, args->count > 2);
  return_text(args, id);
}

void setup_register(Call *call) {
  static const Function functions[] = {
      {"behalf_version", "", 0, 0, version_function, SQLITE_INNOCUOUS},
      {"behalf_init", "[options]", 0, 1, init_function, SQLITE_DIRECTONLY},
      {"behalf_actor", "id, kind [, name [, options]]", 2, 4, actor_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
