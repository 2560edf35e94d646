/* W3C PROV-JSON, with a record on each line. */
#include <assert.h>

#include "query/graph/model.h"

/* What a relation calls an edge's two ends. */
typedef struct Relation {
  const char *record, *target, *source;
} Relation;

static const Relation relations[] = {
    {"actedOnBehalfOf", "delegate", "responsible"},      {"used", "activity", "entity"},
    {"wasAssociatedWith", "activity", "agent"},          {"wasAttributedTo", "entity", "agent"},
    {"wasDerivedFrom", "generatedEntity", "usedEntity"}, {"wasGeneratedBy", "entity", "activity"},
    {"wasInformedBy", "informed", "informant"},          {"wasInvalidatedBy", "entity", "activity"},
};

static const Relation *relation_of(const GraphEdge *edge) {
  size_t i = 0;
  while (i + 1 < COUNT(relations) && strcmp(relations[i].record, edge->record) != 0) i++;
  assert(strcmp(relations[i].record, edge->record) == 0);
  return &relations[i];
}

/* A qualified name that PROV-N, Turtle and XML all take. Different names stay different. */
static void append_name(sqlite3_str *out, const char *name) {
  sqlite3_str_appendall(out, "\"behalf:");
  for (; *name; name++) {
    unsigned byte = (unsigned char)*name;
    if (label_is_alnum(byte) || byte == '-') {
      label_append(out, byte);
    } else if (byte == '\t' && name[1]) {
      sqlite3_str_appendall(out, ".");
    } else {
      sqlite3_str_appendf(out, "_%02X", byte);
    }
  }
  sqlite3_str_appendall(out, "\"");
}

/* Appends a further member to an object, unless `text` is NULL. */
static void append_member(Call *call, sqlite3_str *out, const char *key, const char *text) {
  if (!text) return;
  Cleanup *mark = call->cleanups;
  sqlite3_str *clean = sqlite3_str_new(call->db);
  for (unsigned code = label_next(&text); code; code = label_next(&text)) label_append(clean, code);
  sqlite3_str_appendf(out, ", \"%s\": %s", key,
                      query_text(call, SQL(json_quote), "k", call_take(call, clean)));
  call_unwind(call, mark);
}

/* Starts a record's line, in a new section if `*section` is not that of its type. */
static void begin_record(sqlite3_str *out, const char **section, const char *record) {
  if (strcmp(*section, record) == 0) {
    sqlite3_str_appendall(out, ",\n    ");
  } else {
    sqlite3_str_appendf(out, "\n  },\n  \"%s\": {\n    ", record);
  }
  *section = record;
}

static const char *class_of(const GraphNode *node) {
  if (strcmp(node->kind, "actor") != 0 || !node->type) return NULL;
  if (strcmp(node->type, "human") == 0) return "prov:Person";
  bool software = strcmp(node->type, "agent") == 0 || strcmp(node->type, "system") == 0;
  return software ? "prov:SoftwareAgent" : NULL;
}

static void append_node(Call *call, sqlite3_str *out, const GraphNode *node) {
  const char *class = class_of(node);
  append_name(out, node->name);
  sqlite3_str_appendf(out, ": {\"prov:type\": {\"$\": \"%s%s\", \"type\": \"xsd:QName\"}",
                      class ? "" : "behalf:", class ? class : node->kind);
  append_member(call, out, "prov:label", node->label);
  append_member(call, out, "prov:startTime", node->started);
  append_member(call, out, "prov:endTime", node->ended);
  append_member(call, out, "behalf:id", node->id);
  append_member(call, out, "behalf:type", node->type);
  sqlite3_str_appendall(out, "}");
}

static void append_edge(Call *call, sqlite3_str *out, const GraphEdge *edge, int number) {
  const Relation *relation = relation_of(edge);
  sqlite3_str_appendf(out, "\"_:r%d\": {\"prov:%s\": ", number, relation->target);
  append_name(out, edge->target);
  sqlite3_str_appendf(out, ", \"prov:%s\": ", relation->source);
  append_name(out, edge->source);
  if (edge->activity) {
    sqlite3_str_appendall(out, ", \"prov:activity\": ");
    append_name(out, edge->activity);
  }
  append_member(call, out, "behalf:relation", edge->caption);
  sqlite3_str_appendall(out, "}");
}

void prov_write(sqlite3_str *out, const Graph *graph) {
  const char *section = "prefix";
  sqlite3_str_appendall(out, "{\n  \"prefix\": {\n    \"behalf\": \"urn:sqlite-behalf:\"");
  for (const GraphNode *node = graph->nodes; node; node = node->next) {
    begin_record(out, &section, node->record);
    append_node(graph->call, out, node);
  }
  int count = 0;
  for (const GraphEdge *edge = graph->edges; edge; edge = edge->next) {
    if (!edge->record) continue;
    begin_record(out, &section, edge->record);
    append_edge(graph->call, out, edge, ++count);
  }
  sqlite3_str_appendall(out, "\n  }\n}");
}
