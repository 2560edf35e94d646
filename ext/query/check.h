/* The table-valued function behalf_check. */
#ifndef BEHALF_QUERY_CHECK_H
#define BEHALF_QUERY_CHECK_H

#include "base/rows.h"

extern const RowSource check_source;

#endif
