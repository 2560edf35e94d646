#include "rules/kinds.h"

#define LIST_RULE_KIND(name) name##_kind(),

const RuleKind *rule_kind_at(size_t index) {
  const RuleKind *const kinds[] = {RULE_KINDS(LIST_RULE_KIND)};
  return index < COUNT(kinds) ? kinds[index] : NULL;
}

const RuleKind *rule_kind_named(const char *name) {
  size_t i = 0;
  while (rule_kind_at(i) && sqlite3_stricmp(name, rule_kind_at(i)->name) != 0) i++;
  return rule_kind_at(i);
}
