/* Writing a column's new name into the rules' stored declarations. */
#ifndef BEHALF_RULES_REWORD_H
#define BEHALF_RULES_REWORD_H

#include "capture/witness.h"

/* Returns whether any rule of the table, as behalf_rules names it, had the column. The call is in
 * upkeep. The rules' triggers are left as they are. */
bool rules_reword(Call *call, const char *table, const Rename *rename);

#endif
