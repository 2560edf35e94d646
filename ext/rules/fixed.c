#include "rules/kinds.h"

static void plan_fixed_rule(Call *call, Rule *rule) {
  Columns fixed = rule_subject(call, rule);
  rule_add_all(call, rule, FIELD(fixed), fixed);
  rule_note_rowid(call, rule, fixed);
}

const RuleKind *fixed_kind(void) {
  static const RuleKind kind = {
      .name = "fixed",
      .function = {"behalf_fixed", "table, columns", 2, 2, rule_function, SQLITE_DIRECTONLY},
      .triggers = SQL(fixed_triggers),
      .plan = plan_fixed_rule,
  };
  return &kind;
}
