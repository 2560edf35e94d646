/* The table-valued functions behalf_ancestors and behalf_descendants. */
#ifndef BEHALF_QUERY_LINEAGE_H
#define BEHALF_QUERY_LINEAGE_H

#include "base/rows.h"

extern const RowSource ancestors_source, descendants_source;

#endif
