/* ChatGPT's export is a JSON array of conversations, without token counts. Each is a tree of nodes,
 * in which edits and regenerations are siblings, and `current_node` is the tip:
 *
 *   {"conversation_id":"c1","current_node":"n2","mapping":{"n2":{"parent":"n1","message":{...}}}}
 */

#include "import/formats/format.h"
#include "import/formats/tree.h"

typedef struct ChatNode {
  Node node;
  const Json *source; /* the node's "message" in the file */
  Message *message;
  Branch end; /* the end of the branch, once this node is on it */

  /* `visible` is the nearest node, at or above this one, that has a message not BY_CLIENT. Such a
   * node also has the latest prompt and the latest reply that came directly below it. */
  struct ChatNode *visible, *prompt_below, *reply_below;
} ChatNode;

static bool recognizes_chatgpt(const Json *record) {
  return json_is_object(json_get(record, "mapping")) &&
         (json_get(record, "current_node") || json_get(record, "conversation_id") ||
          json_get(record, "create_time"));
}

static void append_source(sqlite3_str *out, const Json *value) {
  sqlite3_str_append(out, value->start, (int)value->length);
}

static Text take_built(Arena *arena, sqlite3_str *out) {
  int rc = sqlite3_str_errcode(out);
  if (rc != SQLITE_OK) call_fail(arena->call, rc, "%s", sqlite3_errstr(rc));
  Text text = arena_copy(arena, (Text){sqlite3_str_value(out), (size_t)sqlite3_str_length(out)});
  sqlite3_free(sqlite3_str_finish(out));
  return text;
}

/* The content's text if that is a single string; or else its parts; or else the whole content. */
static const Json *content_body(const Json *content) {
  static const char *const names[] = {"text", "result", "content"};
  const Json *parts = json_get(content, "parts");
  if (json_is_array(parts))
    return parts->span == 2 && json_is_string(parts + 1) ? parts + 1 : parts;
  for (size_t i = 0; i < COUNT(names); i++) {
    if (json_is_string(json_get(content, names[i]))) return json_get(content, names[i]);
  }
  return content;
}

/* Turns an array of parts into content blocks like those of the model APIs. */
static Content read_content(Arena *arena, const Json *value) {
  if (!json_is_array(value)) return content_read(arena, value);
  sqlite3_str *out = sqlite3_str_new(NULL);
  sqlite3_str_appendall(out, "[");
  for (const Json *part = NULL; (part = json_element(value, part));) {
    sqlite3_str_appendf(out, "%s%s", part == value + 1 ? "" : ",",
                        json_is_string(part) ? "{\"type\":\"text\",\"text\":" : "");
    append_source(out, part);
    if (json_is_string(part)) sqlite3_str_appendall(out, "}");
  }
  sqlite3_str_appendall(out, "]");
  return (Content){.text = take_built(arena, out), .is_json = true};
}

/* Makes a tool_use block. ChatGPT gives a call no id, so the block takes the node's id, `name`. */
static Content read_call(Arena *arena, const Json *name, const Json *recipient, const Json *input) {
  sqlite3_str *out = sqlite3_str_new(NULL);
  sqlite3_str_appendall(out, "[{\"type\":\"tool_use\",\"id\":");
  append_source(out, name);
  sqlite3_str_appendall(out, ",\"name\":");
  append_source(out, recipient);
  sqlite3_str_appendall(out, ",\"input\":");
  append_source(out, input);
  sqlite3_str_appendall(out, "}]");
  Content content = {take_built(arena, out), true, 1, arena_alloc(arena, sizeof(ToolBlock))};
  if (content.tools) {
    *content.tools = (ToolBlock){json_text(arena, name).start, "tool_use",
                                 json_text(arena, recipient).start, .is_error = -1};
  }
  return content;
}

static bool is_hidden(const Json *source) {
  return json_is_true(
             json_get(json_get(source, "metadata"), "is_visually_hidden_from_conversation")) ||
         json_is(json_get(json_get(source, "content"), "content_type"), "user_editable_context");
}

static Message *read_chat_message(Transcript *transcript, const Json *name, const ChatNode *node) {
  static const char *const roles[] = {"user", "assistant", "tool", "system"};
  static const Author authors[] = {BY_PERSON, BY_AGENT, BY_NOBODY, BY_CLIENT};
  Arena *arena = &transcript->arena;
  const Json *source = node->source, *role = json_get(json_get(source, "author"), "role");
  size_t i = 0;
  while (i + 1 < COUNT(roles) && !json_is(role, roles[i])) i++;
  bool injected = authors[i] == BY_PERSON && is_hidden(source);
  Message *message =
      message_new(transcript, roles[i], injected ? BY_CLIENT : authors[i], node->node.time);
  if (!message) return NULL;

  message->claim.id = node->node.id;
  message->claim.ambiguous = true;
  const Json *recipient = json_get(source, "recipient"),
             *body = content_body(json_get(source, "content"));
  bool is_call = message->author == BY_AGENT && body && json_is_string(recipient) &&
                 !json_is(recipient, "all");
  message->content = is_call ? read_call(arena, name, recipient, body) : read_content(arena, body);
  /* The export leaves a reply that was stopped "in_progress" for ever. */
  if (json_is(json_get(source, "status"), "in_progress")) message->status = "interrupted";
  return message;
}

static void read_nodes(Transcript *transcript, Tree *tree, const Json *mapping) {
  Arena *arena = &transcript->arena;
  for (const Json *name = NULL; (name = json_name(mapping, name));) {
    const char *id = id_read(arena, name);
    ChatNode *node = id && !map_get(&tree->by_id, id) ? arena_alloc(arena, sizeof *node) : NULL;
    if (!node) continue;
    node->source = json_get(name + 1, "message");
    node->node = (Node){id, id_read(arena, json_get(name + 1, "parent")),
                        .time = time_of_record(transcript, json_get(node->source, "create_time"))};
    if (json_is_object(node->source)) node->message = read_chat_message(transcript, name, node);
    tree_add(arena, tree, &node->node);
  }
}

/* A second reply to a prompt is a retry, which shares that prompt. */
static void regenerate(Transcript *transcript, ChatNode *node, const ChatNode *prompt) {
  Turn *turn = branch_start_turn(transcript, &node->end, node->node.id, node->node.time);
  if (!turn) return;
  turn->prompt = prompt->message;
  turn->after = prompt->message->after;
  turn_derive(turn, prompt->reply_below->message->turn);
}

/* One reply can span several nodes, so a run of them counts as one response. */
static void note_response(Transcript *transcript, const ChatNode *node, const Json *conversation) {
  Message *message = node->message;
  if (message->after && message->after->author == BY_AGENT) return;
  Response *response =
      response_add(transcript, node->end.session, message->claim.id, message->claim.time);
  if (!response) return;
  const Json *model = json_get(json_get(node->source, "metadata"), "model_slug");
  if (!json_is_string(model)) model = json_get(conversation, "default_model_slug");
  response->model = id_read(&transcript->arena, model);
  response->message = message;
  response->claim.ambiguous = true;
}

static void place_chat_node(Transcript *transcript, ChatNode *node, const ChatNode *parent) {
  Message *message = node->message;
  ChatNode *above = node->visible = parent->visible;
  node->end = parent->end;
  if (!message) return;
  if (message->author == BY_PERSON) {
    Turn *turn = branch_prompt(transcript, &node->end, node->node.id, message);
    if (above->prompt_below) turn_derive(turn, above->prompt_below->message->turn);
    above->prompt_below = node->visible = node;
    return;
  }
  if (message->author != BY_CLIENT) {
    if (above->reply_below && above->message && above->message->author == BY_PERSON) {
      regenerate(transcript, node, above);
    }
    above->reply_below = node->visible = node;
  }
  const ToolBlock *call = node->end.tip ? node->end.tip->content.tools : NULL;
  if (message->author == BY_NOBODY && call) message->tool_call_id = call->call_id;
  branch_append(&node->end, message);
  if (message->turn && message->author == BY_AGENT) message->turn->outcome = message->status;
}

static const char *read_conversation(Transcript *transcript, void *state, const Json *record) {
  (void)state;
  Arena *arena = &transcript->arena;
  const Json *mapping = json_get(record, "mapping");
  if (!json_is_object(mapping)) return "is no conversation";
  const char *id = id_read(arena, json_get(record, "conversation_id"));
  if (!id) id = id_read(arena, json_get(record, "id"));
  if (!id) id = id_read(arena, json_name(mapping, NULL));
  Session *session = id ? session_add(transcript, id) : NULL;
  if (!session) return NULL;
  const Json *title = json_get(record, "title");
  if (json_is_string(title)) session->title = json_text(arena, title).start;
  session->time = time_of_record(transcript, json_get(record, "create_time"));
  session->version.revision = time_read(arena, json_get(record, "update_time"));

  Tree tree = {0};
  read_nodes(transcript, &tree, mapping);
  ChatNode top = {.end.session = session, .visible = &top};
  for (Node **at = tree_sort(arena, &tree); at && *at && call_ok(arena->call); at++) {
    ChatNode *node = (ChatNode *)*at;
    if (node->message && node->node.parent_id && !node->node.parent) {
      notice_add(transcript, transcript->line,
                 arena_printf(arena, "has node \"%s\", whose parent is missing; it starts a branch",
                              node->node.id));
    }
    place_chat_node(transcript, node,
                    node->node.parent ? (const ChatNode *)node->node.parent : &top);
    if (node->message && node->message->author == BY_AGENT) note_response(transcript, node, record);
    const char *parent_id = id_read(
        arena, json_get(json_get(node->source, "metadata"), "branching_from_conversation_id"));
    if (parent_id && strcmp(parent_id, id) != 0) {
      session->parent = parent_id;
      session->relation = "fork";
      session->says_copied = true;
    }
  }
  const ChatNode *current = map_get(&tree.by_id, id_read(arena, json_get(record, "current_node")));
  if (current && current->end.tip) session->tip = current->end.tip;
  return NULL;
}

const Format *chatgpt_format(void) {
  static const Format format = {.name = "chatgpt",
                                .agent = "ChatGPT",
                                .recognizes = recognizes_chatgpt,
                                .read = read_conversation};
  return &format;
}
