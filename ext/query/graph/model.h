/* A lineage as nodes and edges, as sql/query/graph.sql gives them. All belongs to the call. */
#ifndef BEHALF_QUERY_GRAPH_MODEL_H
#define BEHALF_QUERY_GRAPH_MODEL_H

#include "base/base.h"

typedef struct GraphNode {
  const char *record; /* in PROV: activity, agent or entity */
  const char *kind;   /* actor, session, turn, tool_call, change, prompt or version */
  const char *name;   /* unique in the file: the kind and the ids, with tabs between */
  int number;         /* unique in the graph */
  bool drawn;         /* pictures show it */
  const char *label;  /* lines of anybody's text */
  const char *id;
  const char *type;            /* an actor's kind, a turn's state, a change's op; or NULL */
  const char *started, *ended; /* as xsd:dateTime, or NULL */
  const char *sort;            /* with `rank`, its place among the nodes of its kind; or NULL */
  sqlite3_int64 rank;
  struct GraphNode *next;
} GraphNode;

/* It leads from what came first to what followed from it. */
typedef struct GraphEdge {
  const char *record; /* the relation in PROV, or NULL if it is only drawn */
  const char *source, *target;
  int source_number, target_number;
  bool drawn;
  const char *caption;  /* or NULL */
  const char *activity; /* of a delegation; otherwise NULL */
  struct GraphEdge *next;
} GraphEdge;

/* In each list, those with the same record are together. */
typedef struct Graph {
  Call *call;
  GraphNode *nodes;
  GraphEdge *edges;
} Graph;

/* Takes the JSON arrays that sql/query/graph.sql packs. Use the graph only if call_ok(). */
PRIVATE Graph graph_read(Call *call, const char *changes, const char *sessions, const char *turns);

/* A writer for each format. None ends its text with a newline. */
PRIVATE void mermaid_write(sqlite3_str *out, const Graph *graph);
PRIVATE void dot_write(sqlite3_str *out, const Graph *graph);
PRIVATE void prov_write(sqlite3_str *out, const Graph *graph);

/* Stored text can hold any bytes, and this reads it as characters that every format can carry. It
 * returns the code point at `*text` and steps past it; 0 at the end. An ASCII control character
 * other than the newline is read as its symbol in Unicode's Control Pictures. Any other control
 * character, and all that UTF-8 or XML forbids, is read as U+FFFD. */
PRIVATE unsigned label_next(const char **text);

/* Appends a code point as UTF-8. */
PRIVATE void label_append(sqlite3_str *out, unsigned code);

/* Whether it is an ASCII letter or digit, whatever the locale. */
PRIVATE bool label_is_alnum(unsigned code);

#endif
