/* A Mermaid flowchart. */

#include "query/graph/model.h"

static bool ends_with(const char *start, const char *end, const char *word) {
  size_t length = strlen(word);
  return (size_t)(end - start) >= length && memcmp(end - length, word, length) == 0;
}

/* Whether `code`, which ends at `rest` in `text`, means nothing to Mermaid. Quotes do not hide
 * "direction LR" from its parser, nor "style a:#b;" from the pass before that. */
static bool is_plain_to_mermaid(unsigned code, const char *text, const char *rest) {
  if (code == ' ') return !ends_with(text, rest, "direction ");
  if (code == ':') return *rest == ' ';
  return label_is_alnum(code) || (code < 0x80 && strchr("',.-?!()/", (int)code));
}

/* Whether `code` and `rest` start one of the marks that Mermaid looks for after it has decoded the
 * entities: a line break, a formula, an icon, and its own two stand-ins for parts of an entity. */
static bool starts_mark(unsigned code, const char *rest) {
  if (code == ':') return strncmp(rest, "fa-", 3) == 0;
  unsigned next = label_next(&rest);
  return (code == '\\' && next == 'n') || (code == '$' && next == '$') ||
         (code == 0xFB02 && next == 0xB0) || (code == 0xB6 && next == 0xDF);
}

/* What is not plain is written as an entity code, and a zero-width space splits each mark. */
static void append_mermaid_label(sqlite3_str *out, const char *text) {
  const char *rest = text;
  sqlite3_str_appendall(out, "\"");
  for (unsigned code = label_next(&rest); code; code = label_next(&rest)) {
    if (code == '\n') {
      sqlite3_str_appendall(out, "<br>");
    } else if (is_plain_to_mermaid(code, text, rest)) {
      label_append(out, code);
    } else {
      sqlite3_str_appendf(out, "#%u;", code);
      if (starts_mark(code, rest)) sqlite3_str_appendall(out, "#8203;");
    }
  }
  sqlite3_str_appendall(out, "\"");
}

typedef struct Brackets {
  const char *open, *close;
} Brackets;

static Brackets brackets_of(const GraphNode *node) {
  if (strcmp(node->kind, "actor") == 0) return (Brackets){"([", "])"};
  if (strcmp(node->kind, "session") == 0) return (Brackets){"[[", "]]"};
  if (strcmp(node->kind, "turn") == 0) return (Brackets){"(", ")"};
  if (strcmp(node->kind, "tool_call") == 0) return (Brackets){"{{", "}}"};
  return (Brackets){"[", "]"};
}

void mermaid_write(sqlite3_str *out, const Graph *graph) {
  sqlite3_str_appendall(out, "flowchart TD");
  for (const GraphNode *node = graph->nodes; node; node = node->next) {
    if (!node->drawn) continue;
    Brackets shape = brackets_of(node);
    sqlite3_str_appendf(out, "\nn%d%s", node->number, shape.open);
    append_mermaid_label(out, node->label);
    sqlite3_str_appendall(out, shape.close);
  }
  for (const GraphEdge *edge = graph->edges; edge; edge = edge->next) {
    if (!edge->drawn) continue;
    sqlite3_str_appendf(out, "\nn%d -->", edge->source_number);
    if (edge->caption) {
      sqlite3_str_appendall(out, "|");
      append_mermaid_label(out, edge->caption);
      sqlite3_str_appendall(out, "|");
    }
    sqlite3_str_appendf(out, " n%d", edge->target_number);
  }
}
