#include "query/graph/model.h"

#include "base/query.h"

/* For an edge, NUMBER and NAME are its source's, and LABEL is its caption. */
enum {
  IS_EDGE,
  RECORD,
  NUMBER,
  TARGET_NUMBER,
  DRAWN,
  NAME,
  LABEL,
  KIND,
  ID,
  TYPE,
  STARTED,
  ENDED,
  TARGET,
  ACTIVITY
};

static Node *read_node(Call *call, sqlite3_stmt *stmt) {
  Node *node = call_alloc(call, sizeof *node);
  if (!node) return NULL;
  *node = (Node){.record = query_column(call, stmt, RECORD),
                 .kind = query_column(call, stmt, KIND),
                 .name = query_column(call, stmt, NAME),
                 .number = sqlite3_column_int(stmt, NUMBER),
                 .drawn = sqlite3_column_int(stmt, DRAWN),
                 .label = query_column(call, stmt, LABEL),
                 .id = query_column(call, stmt, ID),
                 .type = query_column(call, stmt, TYPE),
                 .started = query_column(call, stmt, STARTED),
                 .ended = query_column(call, stmt, ENDED)};
  if (!node->name || !node->label) {
    call_fail(call, SQLITE_ERROR,
              "a %s has no id; the file is damaged, so restore it from a backup", node->kind);
  }
  return node;
}

static Edge *read_edge(Call *call, sqlite3_stmt *stmt) {
  Edge *edge = call_alloc(call, sizeof *edge);
  if (!edge) return NULL;
  *edge = (Edge){.record = query_column(call, stmt, RECORD),
                 .source = query_column(call, stmt, NAME),
                 .target = query_column(call, stmt, TARGET),
                 .source_number = sqlite3_column_int(stmt, NUMBER),
                 .target_number = sqlite3_column_int(stmt, TARGET_NUMBER),
                 .drawn = sqlite3_column_int(stmt, DRAWN),
                 .caption = query_column(call, stmt, LABEL),
                 .activity = query_column(call, stmt, ACTIVITY)};
  return edge;
}

Graph graph_read(Call *call, sqlite3_stmt *stmt) {
  Graph graph = {.call = call};
  Node **node = &graph.nodes;
  Edge **edge = &graph.edges;
  while (query_row(call, stmt)) {
    if (sqlite3_column_int(stmt, IS_EDGE)) {
      *edge = read_edge(call, stmt);
      if (*edge) edge = &(*edge)->next;
    } else {
      *node = read_node(call, stmt);
      if (*node) node = &(*node)->next;
    }
  }
  return graph;
}
