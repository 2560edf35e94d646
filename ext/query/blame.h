/* The table-valued function behalf_blame. */
#ifndef BEHALF_QUERY_BLAME_H
#define BEHALF_QUERY_BLAME_H

#include "base/rows.h"

extern const RowSource blame_source;

#endif
