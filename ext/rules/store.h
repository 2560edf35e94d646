/* Rules as behalf_rules has them. */
#ifndef BEHALF_RULES_STORE_H
#define BEHALF_RULES_STORE_H

#include "rules/rule.h"

/* The rules on a table of the call's database, oldest first and not yet planned. */
PRIVATE Rule *rules_load(Call *call, const char *table);

/* The same by the name that behalf_rules has, whatever the table is called now. */
PRIVATE Rule *rules_declared_on(Call *call, const char *table);

/* The first of that kind, or NULL. */
PRIVATE Rule *rules_find(Rule *rules, const RuleKind *kind);

/* Finds a table, points the call at its database, and plans its rule of that kind. To have none is
 * an error. If `writing` is set, the call begins to write first. Returns NULL on failure. */
PRIVATE Rule *rule_open(Call *call, const char *table, const RuleKind *kind, bool writing);

/* Writes a planned rule, and gives it an id if it has none. Returns whether its row changed. */
PRIVATE bool rule_save(Call *call, Rule *rule);

PRIVATE void rule_delete(Call *call, const Rule *rule);

#endif
