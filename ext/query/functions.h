/* The functions that answer questions. Each is named behalf_ and the word here. */
#ifndef BEHALF_QUERY_FUNCTIONS_H
#define BEHALF_QUERY_FUNCTIONS_H

#include "base/function.h"
#include "base/rows.h"

void history_register(Call *call);
void blame_register(Call *call);
void why_register(Call *call);
void effects_register(Call *call);
void check_register(Call *call);
void graph_register(Call *call);
void asof_register(Call *call);
void lineage_register(Call *call); /* behalf_ancestors and behalf_descendants */

#endif
