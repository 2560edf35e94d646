/* The virtual table module behalf_asof. */
#ifndef BEHALF_QUERY_ASOF_MODULE_H
#define BEHALF_QUERY_ASOF_MODULE_H

#include "base/connection.h"

int asof_register(Connection *conn);

#endif
