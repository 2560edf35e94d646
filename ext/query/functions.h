/* The functions that answer questions. Each is named behalf_ and the word here. */
#ifndef BEHALF_QUERY_FUNCTIONS_H
#define BEHALF_QUERY_FUNCTIONS_H

#include "base/base.h"

PRIVATE void history_register(Call *call);
PRIVATE void blame_register(Call *call);
PRIVATE void why_register(Call *call);
PRIVATE void effects_register(Call *call);
PRIVATE void check_register(Call *call);
PRIVATE void graph_register(Call *call);
PRIVATE void asof_register(Call *call);
PRIVATE void lineage_register(Call *call); /* behalf_ancestors and behalf_descendants */

#endif
