#include "rules/rules.h"

#include "rules/kinds.h"
#include "rules/renames.h"
#include "schema/install.h"

enum { MAX_ROWS_LISTED = 100 };

/* Whether a declaration restates a stored rule. */
static bool is_same_rule(const Rule *stored, const RuleKind *kind, const char *subject) {
  return stored->kind == kind &&
         (kind->one_per_table || sqlite3_stricmp(stored->subject, subject) == 0);
}

void rule_declare(Call *call, const char *name, Rule *rule) {
  if (schema_owns_table(call, name)) {
    call_error(call, "\"%s\" is behalf's own table; give one of yours", name);
  }
  rule_plan(call, rule, registry_open(call, name));
  if (!call_ok(call)) return;
  for (const Rule *stored = rules_load(call, name); stored; stored = stored->next) {
    if (is_same_rule(stored, rule->kind, rule->subject)) rule->id = stored->id;
  }
  bool changed = rule_save(call, rule);
  changed |=
      rules_refresh(call, name, rule->kind->tracks ? START_RECORDING : KEEP_RECORDING).changed;
  if (changed) rule_record_event(call, "add_rule", rule, rule->tracking->table->name);
}

/* The rows that already break the rule: how many, and the first of them. */
static const char *violations_json(Call *call, const Rule *rule) {
  JsonList *rows = json_list_new(call);
  sqlite3_int64 count = 0;
  sqlite3_stmt *stmt = rule_violations(call, rule);
  while (stmt && query_row(call, stmt)) {
    if (++count > MAX_ROWS_LISTED) continue;
    json_list_add_json(call, rows,
                       query_text(call, SQL(violation_json), "vv", sqlite3_column_value(stmt, 0),
                                  sqlite3_column_value(stmt, 1)));
  }
  return query_text(call, SQL(violations_summary), "it", count, json_list_text(call, rows));
}

void rule_function(Call *call, const Args *args) {
  const RuleKind *kind = rule_kind_named(args->function->name + strlen("behalf_"));
  int required = args->function->min_args;
  const char *given = required_text(call, arg_value(args, 0), "the table");
  Rule rule = {.kind = kind};
  if (required > 1) rule.columns = required_text(call, arg_value(args, 1), "the list of columns");
  if (required > 2) rule.argument = required_text(call, arg_value(args, 2), kind->argument);
  rule.options = optional_text(call, arg_value(args, required), "options");
  const char *name = table_locate(call, given, table_exists);
  if (!name) table_fail_missing(call, given);

  schema_require(call, PIECE(rules));
  if (!name || !call_ok(call)) return;
  renames_follow(call, name);
  if (kind->before_declaring) kind->before_declaring(call, &rule);
  rule_declare(call, name, &rule);
  return_text(args, violations_json(call, &rule));
}

static bool has_table_or_rules(Call *call, const char *name) {
  Cleanup *mark = call->cleanups;
  bool found = table_exists(call, name) || (schema_present(call) && rules_load(call, name));
  call_unwind(call, mark); /* no index can be dropped while a statement is open */
  return found;
}

/* Whether the table's rules all fit its present shape. Those that do not can still be dropped. */
static bool rules_fit(Call *call, const char *table) {
  Tracking *tracking = registry_open(call, table);
  if (!call_ok(call)) return false;
  for (Rule *rule = rules_load(call, table); rule; rule = rule->next)
    rule_plan(call, rule, tracking);
  if (call->rc != SQLITE_ERROR) return true;
  call_forgive(call);
  return false;
}

static void drop_rule_function(Call *call, const Args *args) {
  const char *given = required_text(call, arg_value(args, 0), "the table");
  const char *kind_name = required_text(call, arg_value(args, 1), "the kind of rule");
  const char *columns = optional_text(call, arg_value(args, 2), "the list of columns");
  const RuleKind *kind = rule_kind_named(kind_name);
  if (!kind) {
    Names kinds = {0};
    for (size_t i = 0; rule_kind_at(i); i++) names_add(call, &kinds, rule_kind_at(i)->name);
    call_error(call, "rule \"%!.80s\" is unknown; give %s", kind_name, names_either(call, kinds));
    return;
  }
  const char *name = table_locate(call, given, has_table_or_rules);
  if (!name) table_fail_missing(call, given);

  int dropped = 0;
  const char *subject = columns ? rule_subject_of(call, columns) : NULL;
  Rule *rules = schema_begin_write_if_present(call) ? rules_load(call, name) : NULL;
  for (const Rule *rule = rules; rule; rule = rule->next) {
    if (rule->kind != kind || (subject && sqlite3_stricmp(rule->subject, subject) != 0)) continue;
    rule_remove(call, rule, name);
    dropped++;
  }
  if (dropped > 0) renames_follow(call, name);
  if (dropped > 0 && table_exists(call, name) && rules_fit(call, name)) {
    rules_refresh(call, name, KEEP_RECORDING);
  }
  sqlite3_result_int(args->context, dropped);
}

void rules_register(Call *call) {
  static const Function functions[] = {
      {"behalf_drop_rule", "table, kind [, columns]", 2, 3, drop_rule_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
  for (size_t i = 0; rule_kind_at(i); i++) functions_register(call, &rule_kind_at(i)->function, 1);
}
