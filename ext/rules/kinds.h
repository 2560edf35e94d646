/* The kinds of rule. Each has a file here that plans it, and its triggers in sql/rules/stored. */
#ifndef BEHALF_RULES_KINDS_H
#define BEHALF_RULES_KINDS_H

#include "rules/rule.h"

/* clang-format off */
#define RULE_KINDS(KIND) \
  KIND(fixed) \
  KIND(one_id) \
  KIND(lineage) \
  KIND(keep) \
  KIND(stamp) \
  KIND(statuses) \
  KIND(messages)
/* clang-format on */

#define DECLARE_RULE_KIND(name) PRIVATE const RuleKind *name##_kind(void);
RULE_KINDS(DECLARE_RULE_KIND)

/* The kinds in that order, from 0; NULL after the last. */
PRIVATE const RuleKind *rule_kind_at(size_t index);

/* The kind of that name, or NULL. */
PRIVATE const RuleKind *rule_kind_named(const char *name);

/* What the function of every kind runs. */
PRIVATE void rule_function(Call *call, const Args *args);

/* Stores a rule on a table, in place of any that it restates, and applies the table's rules. */
PRIVATE void rule_declare(Call *call, const char *table, Rule *rule);

/* Appends to the rule's `links`: `column` holds the parent's `target`. */
PRIVATE void lineage_add_link(Call *call, Rule *rule, const Column *column, const Column *target);

#endif
