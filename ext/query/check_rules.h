/* behalf_check's look at the rules on the app's tables. */
#ifndef BEHALF_QUERY_CHECK_RULES_H
#define BEHALF_QUERY_CHECK_RULES_H

#include "query/report.h"

void check_rules(Check *check, const char *table);

#endif
