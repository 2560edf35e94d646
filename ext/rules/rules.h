/* The functions of the rules. */
#ifndef BEHALF_RULES_RULES_H
#define BEHALF_RULES_RULES_H

#include "base/function.h"

PRIVATE void rules_register(Call *call); /* each kind's function, and behalf_drop_rule */
PRIVATE void move_register(Call *call);  /* behalf_move and behalf_reorder_statuses */

#endif
