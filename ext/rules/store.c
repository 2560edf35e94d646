#include "rules/rules.h"

#include "rules/kinds.h"
#include "schema/install.h"
#include "scope/stack.h"

static Rule *load_rules(Call *call, Sql template_name, const char *table) {
  enum { ID, KIND, SUBJECT, COLUMNS, ARGUMENT, OPTIONS };
  Rule *first = NULL, **link = &first;
  sqlite3_stmt *stmt = query(call, template_name, "t", table);
  while (query_row(call, stmt)) {
    Rule *rule = *link = call_alloc(call, sizeof *rule);
    if (!rule) break;
    rule->id = sqlite3_column_int64(stmt, ID);
    rule->kind = rule_kind_named(query_column(call, stmt, KIND));
    rule->subject = query_column(call, stmt, SUBJECT);
    rule->columns = query_column(call, stmt, COLUMNS);
    rule->argument = query_column(call, stmt, ARGUMENT);
    rule->options = query_column(call, stmt, OPTIONS);
    if (!rule->kind || rule->id < 1) {
      call_fail(call, SQLITE_CORRUPT,
                "behalf_rules is damaged for table \"%s\"; restore the file from a backup", table);
    }
    link = &rule->next;
  }
  return call_ok(call) ? first : NULL;
}

Rule *rules_load(Call *call, const char *table) {
  return load_rules(call, SQL(rules_of_table), table);
}

Rule *rules_declared_on(Call *call, const char *table) {
  return load_rules(call, SQL(rules_declared_on), table);
}

Rule *rules_find(Rule *rules, const RuleKind *kind) {
  while (rules && rules->kind != kind) rules = rules->next;
  return rules;
}

Rule *rule_open(Call *call, const char *table, const RuleKind *kind, bool writing) {
  if (writing) schema_begin_write_if_alone(call);
  const char *name = table_locate(call, table, table_exists);
  if (!name) table_fail_missing(call, table);
  bool installed = writing ? schema_begin_write_if_present(call) : schema_present(call);
  Rule *rule = installed ? rules_find(rules_load(call, name), kind) : NULL;
  if (!rule) {
    call_error(call, "table \"%s\" has no such rule; put it under behalf_%s() first", table,
               kind->name);
    return NULL;
  }
  rule_plan(call, rule, registry_open(call, name));
  return call_ok(call) ? rule : NULL;
}

bool rule_save(Call *call, Rule *rule) {
  if (!call_ok(call)) return false;
  Cleanup *mark = call->cleanups;
  scopes_begin_upkeep(call);
  bool changed =
      query_run(call, SQL(store_rule), "itttttt", rule->id, rule->tracking->table->name,
                rule->kind->name, rule->subject, rule->columns, rule->argument, rule->options);
  if (!rule->id) rule->id = sqlite3_last_insert_rowid(call->db);
  if (changed) query_run(call, SQL(clear_rule_columns), "i", rule->id);
  for (const Role *role = rule->roles; role; role = role->next) {
    query_run(call, SQL(store_rule_column), "itti", rule->id, role->column->name, role->name,
              rule->depends_on);
  }
  call_unwind(call, mark);
  return changed;
}

void rule_delete(Call *call, const Rule *rule) {
  Cleanup *mark = call->cleanups;
  scopes_begin_upkeep(call);
  query_run(call, SQL(forget_notes), "i", -rule->id);
  query_run(call, SQL(clear_rule_columns), "i", rule->id);
  query_run(call, SQL(delete_rule), "i", rule->id);
  call_unwind(call, mark);
}
