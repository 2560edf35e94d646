/* The functions that put a rule on a table, and behalf_drop_rule(). */
#ifndef BEHALF_RULES_FUNCTIONS_H
#define BEHALF_RULES_FUNCTIONS_H

#include "base/function.h"

extern const Function rule_functions[];

#endif
