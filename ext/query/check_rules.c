#include "query/check.h"

#include "capture/witness.h"
#include "rules/order.h"
#include "rules/rules.h"

static void check_rule_objects(Check *check, const Rule *rule, const char *type,
                               const Rename *renames) {
  for (const Object *object = rule_objects(check->call, rule, type, renames); object;
       object = object->next) {
    if (!object_is_damaged(object)) continue;
    report(check, rule->tracking->table->name,
           call_printf(check->call, "behalf_%s on (%s) does not hold: %s", rule->kind->name,
                       rule->subject, report_fault(check, object)),
           check->repair);
    return;
  }
}

static void check_rule_violations(Check *check, const Rule *rule) {
  Call *call = check->call;
  const char *table = rule->tracking->table->name;
  sqlite3_int64 count = 0;
  sqlite3_stmt *rows = rule_violations(call, rule);
  while (rows && query_row(call, rows)) {
    if (++count > MAX_ROWS_NAMED) continue;
    const char *key = value_quoted(call, sqlite3_column_value(rows, 0));
    report(check, table, call_printf(call, "row %!.200s %s", key, query_column(call, rows, 1)),
           "mend the row or delete it");
  }
  if (count > MAX_ROWS_NAMED) {
    report(check, table,
           call_printf(call, "%lld more rows break behalf_%s", count - MAX_ROWS_NAMED,
                       rule->kind->name),
           "mend the rows or delete them");
  }
}

void check_rules(Check *check, const char *table) {
  Call *call = check->call;
  Rule *rules = rules_load(call, table);
  Tracking *tracking = table_exists(call, table) ? registry_open(call, table) : NULL;
  if (tracking && query_int(call, SQL(is_suspended), "t", table)) {
    if (!tracking->tracked) report_suspension(check, table);
    return;
  }
  const Rename *renames = witness_renames(call, table);
  for (Rule *rule = rules; rule && call_ok(call); rule = rule->next) {
    const char *remedy =
        call_printf(call, "run SELECT behalf_drop_rule('%q.%q', %Q, %Q)%s", call->schema, table,
                    rule->kind->name, rule->subject, tracking ? ", and declare it anew" : "");
    const char *fault =
        call_printf(call, "behalf_%s on (%s) cannot hold", rule->kind->name, rule->subject);
    if (!tracking) table_fail_missing(call, table);
    rule_plan(call, rule, tracking);
    if (report_failure(check, table, fault, renames ? check->repair : remedy)) continue;
    check_rule_objects(check, rule, "index", renames);
    check_rule_objects(check, rule, "trigger", renames);
    check_rule_violations(check, rule);
  }
  if (tracking && order_matters(tracking) && !order_is_right(call, tracking)) {
    report(check, table, "a rule's triggers fire before the app's, or after those that record",
           check->repair);
  }
}
