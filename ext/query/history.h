/* The table-valued function behalf_history. */
#ifndef BEHALF_QUERY_HISTORY_H
#define BEHALF_QUERY_HISTORY_H

#include "base/rows.h"

extern const RowSource history_source;

#endif
