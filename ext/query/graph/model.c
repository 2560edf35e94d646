#include "query/graph/model.h"

/* For an edge, the number and the name are its source's, and the label is its caption. */
enum {
  GRAPH_IS_EDGE,
  GRAPH_RECORD,
  GRAPH_NUMBER,
  GRAPH_TARGET_NUMBER,
  GRAPH_DRAWN,
  GRAPH_NAME,
  GRAPH_LABEL,
  GRAPH_KIND,
  GRAPH_ID,
  GRAPH_TYPE,
  GRAPH_STARTED,
  GRAPH_ENDED,
  GRAPH_TARGET,
  GRAPH_ACTIVITY
};

static GraphNode *read_node(Call *call, sqlite3_stmt *stmt) {
  GraphNode *node = call_alloc(call, sizeof *node);
  if (!node) return NULL;
  *node = (GraphNode){.record = query_column(call, stmt, GRAPH_RECORD),
                      .kind = query_column(call, stmt, GRAPH_KIND),
                      .name = query_column(call, stmt, GRAPH_NAME),
                      .number = sqlite3_column_int(stmt, GRAPH_NUMBER),
                      .drawn = sqlite3_column_int(stmt, GRAPH_DRAWN),
                      .label = query_column(call, stmt, GRAPH_LABEL),
                      .id = query_column(call, stmt, GRAPH_ID),
                      .type = query_column(call, stmt, GRAPH_TYPE),
                      .started = query_column(call, stmt, GRAPH_STARTED),
                      .ended = query_column(call, stmt, GRAPH_ENDED)};
  if (!node->name || !node->label) {
    call_error(call, "a %s has no id; the file is damaged, so restore it from a backup",
               node->kind);
  }
  return node;
}

static GraphEdge *read_edge(Call *call, sqlite3_stmt *stmt) {
  GraphEdge *edge = call_alloc(call, sizeof *edge);
  if (!edge) return NULL;
  *edge = (GraphEdge){.record = query_column(call, stmt, GRAPH_RECORD),
                      .source = query_column(call, stmt, GRAPH_NAME),
                      .target = query_column(call, stmt, GRAPH_TARGET),
                      .source_number = sqlite3_column_int(stmt, GRAPH_NUMBER),
                      .target_number = sqlite3_column_int(stmt, GRAPH_TARGET_NUMBER),
                      .drawn = sqlite3_column_int(stmt, GRAPH_DRAWN),
                      .caption = query_column(call, stmt, GRAPH_LABEL),
                      .activity = query_column(call, stmt, GRAPH_ACTIVITY)};
  return edge;
}

Graph graph_read(Call *call, const char *changes, const char *sessions, const char *turns) {
  const char *edges = query_text(call, SQL(pack_edges), "kkk", changes, sessions, turns);
  sqlite3_stmt *stmt = query(call, SQL(nodes_and_edges), "kkkk", changes, sessions, turns, edges);
  Graph graph = {.call = call};
  GraphNode **node = &graph.nodes;
  GraphEdge **edge = &graph.edges;
  while (query_row(call, stmt)) {
    if (sqlite3_column_int(stmt, GRAPH_IS_EDGE)) {
      *edge = read_edge(call, stmt);
      if (*edge) edge = &(*edge)->next;
    } else {
      *node = read_node(call, stmt);
      if (*node) node = &(*node)->next;
    }
  }
  return graph;
}
