#include "rules/kinds.h"

static void plan(Call *call, Rule *rule) {
  Columns fixed = rule_subject(call, rule);
  rule_add_all(call, rule, FIELD(fixed), fixed);
  rule_note_rowid(call, rule, fixed);
}

const RuleKind fixed_kind = {.name = "fixed", .triggers = SQL(fixed_triggers), .plan = plan};
