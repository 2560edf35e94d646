/* Graphviz's DOT language. */

#include "query/graph/model.h"

/* Even in a quoted label, Graphviz expands backslash escapes and HTML entities. */
static void append_dot_label(sqlite3_str *out, const char *text) {
  sqlite3_str_appendall(out, "label=\"");
  for (unsigned code = label_next(&text); code; code = label_next(&text)) {
    if (code == '\n') {
      sqlite3_str_appendall(out, "\\n");
    } else if (code == '&') {
      sqlite3_str_appendall(out, "&amp;");
    } else {
      if (code == '"' || code == '\\') sqlite3_str_appendall(out, "\\");
      label_append(out, code);
    }
  }
  sqlite3_str_appendall(out, "\"");
}

static const char *dot_style(const GraphNode *node) {
  if (strcmp(node->kind, "actor") == 0) return "shape=ellipse, fillcolor=\"#fdf0c4\"";
  if (strcmp(node->kind, "session") == 0) return "shape=tab, fillcolor=\"#dbe9fb\"";
  if (strcmp(node->kind, "change") == 0) return "shape=note, fillcolor=\"#dff3df\"";
  if (strcmp(node->kind, "tool_call") == 0) return "shape=hexagon, fillcolor=\"#ece2f7\"";
  if (node->type && strcmp(node->type, "failed") == 0) {
    return "style=\"rounded,filled\", fillcolor=\"#fbdedb\"";
  }
  return "style=\"rounded,filled\", fillcolor=\"#f3f3f3\"";
}

void dot_write(sqlite3_str *out, const Graph *graph) {
  sqlite3_str_appendall(out,
                        "digraph lineage {\n"
                        "  node [shape=box, style=filled, fontname=Helvetica, fontsize=11];\n"
                        "  edge [fontname=Helvetica, fontsize=10];\n");
  for (const GraphNode *node = graph->nodes; node; node = node->next) {
    if (!node->drawn) continue;
    sqlite3_str_appendf(out, "  n%d [", node->number);
    append_dot_label(out, node->label);
    sqlite3_str_appendf(out, ", %s];\n", dot_style(node));
  }
  for (const GraphEdge *edge = graph->edges; edge; edge = edge->next) {
    if (!edge->drawn) continue;
    sqlite3_str_appendf(out, "  n%d -> n%d", edge->source_number, edge->target_number);
    if (edge->caption) {
      sqlite3_str_appendall(out, " [");
      append_dot_label(out, edge->caption);
      sqlite3_str_appendall(out, "]");
    }
    sqlite3_str_appendall(out, ";\n");
  }
  sqlite3_str_appendall(out, "}");
}
