/* The function behalf_graph. */
#ifndef BEHALF_QUERY_GRAPH_GRAPH_H
#define BEHALF_QUERY_GRAPH_GRAPH_H

#include "base/function.h"

extern const Function graph_functions[];

#endif
