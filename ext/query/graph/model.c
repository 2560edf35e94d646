#include "query/graph/model.h"

#include <stdlib.h>

/* The columns of the template nodes_and_edges. */
enum { IS_EDGE, RECORD };
enum { NAME = RECORD + 1, KIND, ID, LABEL, TYPE, STARTED, ENDED, SORT, RANK };
enum { SOURCE = RECORD + 1, TARGET, ACTIVITY, CAPTION, DRAWN };

typedef int Comparison(const void *, const void *);

static GraphNode *read_node(Call *call, sqlite3_stmt *stmt, GraphNode *next) {
  GraphNode *node = call_alloc(call, sizeof *node);
  if (!node) return NULL;
  *node = (GraphNode){.record = query_column(call, stmt, RECORD),
                      .kind = query_column(call, stmt, KIND),
                      .name = query_column(call, stmt, NAME),
                      .label = query_column(call, stmt, LABEL),
                      .id = query_column(call, stmt, ID),
                      .type = query_column(call, stmt, TYPE),
                      .started = query_column(call, stmt, STARTED),
                      .ended = query_column(call, stmt, ENDED),
                      .sort = query_column(call, stmt, SORT),
                      .rank = sqlite3_column_int64(stmt, RANK),
                      .next = next};
  node->drawn = node->record && strcmp(node->record, "activity") == 0;
  if (!node->name || !node->label) {
    call_error(call, "a %s has no id; the file is damaged, so restore it from a backup",
               node->kind);
  }
  return node;
}

static GraphEdge *read_edge(Call *call, sqlite3_stmt *stmt, GraphEdge *next) {
  GraphEdge *edge = call_alloc(call, sizeof *edge);
  if (!edge) return NULL;
  *edge = (GraphEdge){.record = query_column(call, stmt, RECORD),
                      .source = query_column(call, stmt, SOURCE),
                      .target = query_column(call, stmt, TARGET),
                      .drawn = sqlite3_column_int(stmt, DRAWN),
                      .caption = query_column(call, stmt, CAPTION),
                      .activity = query_column(call, stmt, ACTIVITY),
                      .next = next};
  return edge;
}

static int compare_numbers(sqlite3_int64 a, sqlite3_int64 b) {
  return (a > b) - (a < b);
}

/* NULL comes first, as in SQL. */
static int compare_texts(const char *a, const char *b) {
  return a && b ? strcmp(a, b) : compare_numbers(a != NULL, b != NULL);
}

static int by_name(const void *first, const void *second) {
  return compare_texts((*(GraphNode *const *)first)->name, (*(GraphNode *const *)second)->name);
}

static int place_of_kind(const char *kind) {
  static const char *const kinds[] = {"actor", "session", "turn", "tool_call", "change", "prompt"};
  int place = 0;
  while (place < (int)COUNT(kinds) && strcmp(kinds[place], kind) != 0) place++;
  return place;
}

/* The order in which nodes are numbered. */
static int by_importance(const void *first, const void *second) {
  const GraphNode *a = *(GraphNode *const *)first, *b = *(GraphNode *const *)second;
  int order = compare_numbers(b->drawn, a->drawn);
  if (!order) order = place_of_kind(a->kind) - place_of_kind(b->kind);
  if (!order) order = compare_texts(a->sort, b->sort);
  if (!order) order = compare_numbers(a->rank, b->rank);
  return order ? order : by_name(first, second);
}

static int by_record_of_node(const void *first, const void *second) {
  const GraphNode *a = *(GraphNode *const *)first, *b = *(GraphNode *const *)second;
  int order = compare_numbers(strcmp(a->record, "agent") != 0, strcmp(b->record, "agent") != 0);
  if (!order) order = strcmp(a->record, b->record);
  return order ? order : a->number - b->number;
}

static int by_record_of_edge(const void *first, const void *second) {
  const GraphEdge *a = *(GraphEdge *const *)first, *b = *(GraphEdge *const *)second;
  int order = compare_texts(a->record, b->record);
  if (!order) order = a->source_number - b->source_number;
  if (!order) order = a->target_number - b->target_number;
  if (!order) order = compare_texts(a->activity, b->activity);
  return order ? order : compare_texts(a->caption, b->caption);
}

/* A graph's nodes as an array, to be sorted. */
typedef struct Nodes {
  GraphNode **all;
  size_t count;
} Nodes;

static void sort_nodes(Nodes nodes, Comparison *comparison) {
  qsort((void *)nodes.all, nodes.count, sizeof(GraphNode *), comparison);
}

/* The nodes must be sorted by name. */
static GraphNode *find_node(Nodes nodes, const char *name) {
  GraphNode *wanted = &(GraphNode){.name = name};
  GraphNode **found = (GraphNode **)bsearch((void *)&wanted, (void *)nodes.all, nodes.count,
                                            sizeof(GraphNode *), by_name);
  return found ? *found : NULL;
}

/* A picture shows every activity, and any other node that a drawn edge starts from. */
static void number_nodes(Nodes nodes, const GraphEdge *edges) {
  sort_nodes(nodes, by_name);
  for (const GraphEdge *edge = edges; edge; edge = edge->next) {
    GraphNode *source = edge->drawn ? find_node(nodes, edge->source) : NULL;
    if (source) source->drawn = true;
  }
  sort_nodes(nodes, by_importance);
  for (size_t i = 0; i < nodes.count; i++) nodes.all[i]->number = (int)i + 1;
}

/* Returns the list of the edges that have a node at each end, in order. */
static GraphEdge *connect_edges(Call *call, Nodes nodes, GraphEdge *edges, size_t room) {
  GraphEdge **kept = (GraphEdge **)call_alloc(call, room * sizeof(GraphEdge *)), *list = NULL;
  if (!kept) return NULL;
  size_t count = 0;
  sort_nodes(nodes, by_name);
  for (GraphEdge *edge = edges; edge; edge = edge->next) {
    const GraphNode *source = find_node(nodes, edge->source);
    const GraphNode *target = find_node(nodes, edge->target);
    if (!source || !target) continue;
    edge->source_number = source->number;
    edge->target_number = target->number;
    kept[count++] = edge;
  }
  qsort((void *)kept, count, sizeof(GraphEdge *), by_record_of_edge);
  while (count-- > 0) {
    kept[count]->next = list;
    list = kept[count];
  }
  return list;
}

Graph graph_read(Call *call, const char *changes, const char *sessions, const char *turns) {
  sqlite3_stmt *stmt = query(call, SQL(nodes_and_edges), "kkk", changes, sessions, turns);
  GraphNode *node = NULL;
  GraphEdge *edges = NULL;
  size_t node_count = 0, edge_count = 0;
  while (query_row(call, stmt)) {
    if (sqlite3_column_int(stmt, IS_EDGE)) {
      edges = read_edge(call, stmt, edges);
      edge_count++;
    } else {
      node = read_node(call, stmt, node);
      node_count++;
    }
  }

  Graph graph = {.call = call};
  Nodes nodes = {(GraphNode **)call_alloc(call, node_count * sizeof(GraphNode *)), 0};
  if (!nodes.all) return graph;
  for (; node; node = node->next) nodes.all[nodes.count++] = node;
  number_nodes(nodes, edges);
  graph.edges = connect_edges(call, nodes, edges, edge_count);
  sort_nodes(nodes, by_record_of_node);
  while (nodes.count-- > 0) {
    nodes.all[nodes.count]->next = graph.nodes;
    graph.nodes = nodes.all[nodes.count];
  }
  return graph;
}
