/* The kinds of rule. Each has a file here that plans it, and one in sql/rules with its triggers. */
#ifndef BEHALF_RULES_KINDS_H
#define BEHALF_RULES_KINDS_H

#include "rules/rule.h"

extern const RuleKind fixed_kind, one_id_kind, lineage_kind, keep_kind, stamp_kind, statuses_kind;

/* Appends to the record's `links`: `column` holds the parent's `target`. */
void lineage_add_link(Call *call, Rule *rule, const Column *column, const Column *target);

/* The table that a keep rule's options name for its statuses, or NULL. */
const char *keep_statuses_table(Call *call, const char *options);

#endif
