#include "rules/kinds.h"

static void plan(Call *call, Rule *rule) {
  Columns fixed = rule_subject(call, rule);
  rule_add_all(call, rule, "fixed", fixed);
  for (int i = 0; i < fixed.count; i++) {
    if (fixed.items[i]->name != rule->tracking->table->rowid) continue;
    record_flag(call, rule->record, "fixes_rowid", true);
  }
}

const RuleKind fixed_kind = {.name = "fixed", .triggers = "fixed_triggers", .plan = plan};
