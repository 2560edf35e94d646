#include "track/track.h"

#include "rules/renames.h"
#include "track/migration.h"

enum {
  ALTER_MASK,
  ALTER_EXCLUDE,
  ALTER_RENAMED_TABLES,
  ALTER_RENAMED_COLUMNS,
  ALTER_SCHEMA,
  ALTER_OPTIONS
};

/* Points the call at a database, and begins its migration unless the list has it. */
static Migration *enter_database(Call *call, Migration **list, const char *schema) {
  while (*list && sqlite3_stricmp((*list)->schema, schema) != 0) list = &(*list)->next;
  call->schema = schema;
  if (!*list) *list = migration_begin(call);
  return *list;
}

/* SQLite's own message does not say which statement it is about. */
static void name_statement(Call *call, const char *sql) {
  int rc = call->rc;
  if (rc != SQLITE_ERROR && (rc & 0xff) != SQLITE_CONSTRAINT) return;
  call_fail(call, rc, "%s (at: %!.80s)", call_take_error(call), sql);
}

/* The statement that runs from `start` to `end`, without its semicolon. */
static const char *trimmed(Call *call, const char *start, const char *end) {
  const char *last = start;
  for (Token token = token_first(start); token.length > 0 && token.start < end;
       token = token_next(token)) {
    if (!token_is(token, ";")) last = token.start + token.length;
  }
  return call_printf(call, "%.*s", (int)(last - start), start);
}

/* For whatever may write rows or move columns. Through triggers, a write may reach any table. */
static void forget_grown_tables(Migration *list) {
  for (; list; list = list->next) list->grown = (Names){0};
}

/* Runs the statement that `sql` starts with, and returns what follows it. */
static const char *run_statement(Call *call, Migration **migrations, const char *sql) {
  statement_screen(call, sql);
  if (!call_ok(call)) return "";
  sqlite3_stmt *stmt = NULL;
  const char *rest = "", *text = sql;
  call_check(call, sqlite3_prepare_v2(call->db, sql, -1, &stmt, &rest));
  if (stmt && sqlite3_bind_parameter_count(stmt) > 0) {
    call_error(call, "a parameter would be NULL; write its value into the script");
  }
  if (stmt && call_ok(call)) {
    text = trimmed(call, sql, rest);
    Statement statement = statement_read(call, text);
    if (statement.action != ACTION_ADD_COLUMN && !statement.creates)
      forget_grown_tables(*migrations);
    if (statement.action == ACTION_NONE) {
      while (query_row(call, stmt)) continue;
    } else {
      Migration *migration = enter_database(call, migrations, statement.schema);
      if (migration) migration_run(call, migration, &statement, stmt, text);
    }
  }
  sqlite3_finalize(stmt);
  savepoint_rearm(call);
  name_statement(call, *text ? text : sql);
  return rest;
}

static void run_script(Call *call, Migration **migrations, const char *script) {
  for (Token token = token_first(script); token.length > 0 && call_ok(call);) {
    token = token_is(token, ";") ? token_next(token)
                                 : token_first(run_statement(call, migrations, token.start));
  }
}

/* The options speak of one database. */
static void finish_database(Call *call, const Migration *migration, const Option *options,
                            bool addressed, MigrationSummary *summary) {
  const Option none = {0};
  const Settings settings = {
      .lists = {[TREAT_MASK] = addressed ? &options[ALTER_MASK] : &none,
                [TREAT_EXCLUDE] = addressed ? &options[ALTER_EXCLUDE] : &none},
      .all_tables = true,
      .remedy =
          "name the new one in the option \"renamed_columns\" or \"mask\", or drop the old "
          "one in a call of its own"};
  call->schema = migration->schema;
  if (migration->installed) renames_of_tables(call, renames_find_tables(call));
  if (migration->installed && addressed) {
    renamed_apply(call, &options[ALTER_RENAMED_TABLES], &options[ALTER_RENAMED_COLUMNS], FIT_EXACT);
  }
  migration_finish(call, migration, &settings, summary);
}

static void alter_function(Call *call, const Args *args) {
  Option options[ALTER_OPTIONS] = {
      [ALTER_MASK] = {.key = "mask", .kind = OPTION_LIST},
      [ALTER_EXCLUDE] = {.key = "exclude", .kind = OPTION_LIST},
      [ALTER_RENAMED_TABLES] = {.key = "renamed_tables", .kind = OPTION_JSON},
      [ALTER_RENAMED_COLUMNS] = {.key = "renamed_columns", .kind = OPTION_JSON},
      [ALTER_SCHEMA] = {.key = "schema"}};
  const char *script = required_text(call, arg_value(args, 0), "the script");
  options_read(call, arg_value(args, 1), options, ALTER_OPTIONS);
  options_use_schema(call, &options[ALTER_SCHEMA]);

  Migration *migrations = NULL;
  const Migration *addressed = enter_database(call, &migrations, call->schema);
  run_script(call, &migrations, script);
  if (options[ALTER_RENAMED_TABLES].text || options[ALTER_RENAMED_COLUMNS].text)
    forget_grown_tables(migrations);

  MigrationSummary summary = {json_list_new(call), json_list_new(call), 0};
  for (const Migration *migration = migrations; migration; migration = migration->next) {
    finish_database(call, migration, options, migration == addressed, &summary);
  }
  drop_explain_lock(call);
  return_text(args,
              query_text(call, SQL(alter_summary), "tti", json_list_text(call, summary.altered),
                         json_list_text(call, summary.dropped), summary.rows));
}

void alter_register(Call *call) {
  static const Function functions[] = {
      {"behalf_alter", "sql [, options]", 1, 2, alter_function, SQLITE_DIRECTONLY},
      {"behalf_uninstall", "confirmation [, options]", 0, 2, uninstall_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
