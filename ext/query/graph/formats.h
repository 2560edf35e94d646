/* A writer for each format. None ends its text with a newline. */
#ifndef BEHALF_QUERY_GRAPH_FORMATS_H
#define BEHALF_QUERY_GRAPH_FORMATS_H

#include "query/graph/model.h"

void mermaid_write(sqlite3_str *out, const Graph *graph);
void dot_write(sqlite3_str *out, const Graph *graph);
void prov_write(sqlite3_str *out, const Graph *graph);

#endif
