/* The table-valued function behalf_why. */
#ifndef BEHALF_QUERY_WHY_H
#define BEHALF_QUERY_WHY_H

#include "base/rows.h"

extern const RowSource why_source;

#endif
