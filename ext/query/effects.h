/* The table-valued function behalf_effects. */
#ifndef BEHALF_QUERY_EFFECTS_H
#define BEHALF_QUERY_EFFECTS_H

#include "base/rows.h"

extern const RowSource effects_source;

#endif
