/* ChatGPT's export is a JSON array of conversations, without token counts. Each is a tree of nodes,
 * in which edits and regenerations are siblings, and `current_node` is the tip:
 *
 *   {"conversation_id":"c1","current_node":"n2","mapping":{"n2":{"parent":"n1","message":{...}}}}
 */

#include "import/formats/format.h"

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

/* The content's text if that is a single string; or else its parts; or else the whole content. */
static const Json *content_body(const Json *content) {
  static const char *const names[] = {"text", "result", "content"};
  const Json *parts = json_get(content, "parts");
  if (json_is_array(parts))
    return parts->span == 2 && json_is_string(parts + 1) ? parts + 1 : parts;
  for (size_t i = 0; i < COUNT(names); i++) {
    if (json_says(content, names[i], "*")) return json_get(content, names[i]);
  }
  return content;
}

/* Turns an array of parts into content blocks like those of the model APIs. */
static Content read_parts(Arena *arena, const Json *parts) {
  if (!json_is_array(parts)) return content_read(arena, parts);
  Cleanup *mark = arena->call->cleanups;
  sqlite3_str *out = sqlite3_str_new(NULL);
  for (const Json *part = NULL; (part = json_element(parts, part));) {
    const char *format = json_is_string(part) ? "%s{\"type\":\"text\",\"text\":%s}" : "%s%s";
    sqlite3_str_appendf(out, format, part == parts + 1 ? "" : ",", json_copy(arena, part));
  }
  const char *blocks = arena_printf(arena, "[%s]", call_take(arena->call, out));
  call_unwind(arena->call, mark);
  return (Content){.text = text_of(blocks), .is_json = true};
}

/* Makes a tool_use block. ChatGPT gives a call no id, so the block takes the node's. */
static Content read_call(Arena *arena, const Json *id, const Json *name, const Json *input) {
  const char *block =
      arena_printf(arena, "[{\"type\":\"tool_use\",\"id\":%s,\"name\":%s,\"input\":%s}]",
                   json_copy(arena, id), json_copy(arena, name), json_copy(arena, input));
  return (Content){text_of(block), true, 1,
                   ARENA_NEW(arena, ToolBlock, json_text(arena, id).start, "tool_use",
                             json_text(arena, name).start, .is_error = -1)};
}

static Message *read_chat_message(Arena *arena, const Json *name, const ChatNode *node) {
  static const char *const roles[] = {"tool", "user", "assistant", "system"}; /* by Author */
  const Json *source = node->source, *recipient = json_get(source, "recipient");
  const Json *body = content_body(json_get(source, "content"));
  Author author = BY_NOBODY;
  while (author < BY_CLIENT && !json_says(source, "author.role", roles[author])) author++;
  bool is_hidden =
      author == BY_PERSON && (json_true(source, "metadata.is_visually_hidden_from_conversation") ||
                              json_says(source, "content.content_type", "user_editable_context"));
  bool is_call =
      author == BY_AGENT && body && json_is_string(recipient) && !json_is(recipient, "all");
  /* The export leaves a reply that was stopped "in_progress" for ever. */
  return ARENA_NEW(arena, Message, {node->node.id, node->node.time, .ambiguous = true},
                   roles[author], is_hidden ? BY_CLIENT : author,
                   is_call ? read_call(arena, name, recipient, body) : read_parts(arena, body),
                   .status = json_says(source, "status", "in_progress") ? "interrupted" : NULL);
}

static void read_nodes(Transcript *transcript, Tree *tree, const Json *mapping) {
  Arena *arena = &transcript->arena;
  for (const Json *name = NULL; (name = json_name(mapping, name));) {
    const char *id = id_read(arena, name, "");
    ChatNode *node = id && !map_get(&tree->by_id, id) ? arena_alloc(arena, sizeof *node) : NULL;
    if (!node) continue;
    node->source = json_get(name + 1, "message");
    node->node = (Node){id, id_read(arena, name + 1, "parent"),
                        .time = time_of_record(transcript, node->source, "create_time")};
    if (json_is_object(node->source)) node->message = read_chat_message(arena, name, node);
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
static void note_response(Arena *arena, const ChatNode *node, const Json *conversation) {
  Message *message = node->message;
  if (message->author != BY_AGENT || (message->after && message->after->author == BY_AGENT)) return;
  const Json *model = json_get(node->source, "metadata.model_slug");
  if (!json_is_string(model)) model = json_get(conversation, "default_model_slug");
  Response *response = response_new(arena, id_read(arena, model, ""));
  if (!response) return;
  response_add(node->end.session, response, message->claim.id, message->claim.time);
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
    if (above->reply_below && above->message && above->message->author == BY_PERSON)
      regenerate(transcript, node, above);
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
  const char *id = id_read(arena, record, "conversation_id");
  if (!id) id = id_read(arena, record, "id");
  if (!id) id = id_read(arena, json_name(mapping, NULL), "");
  Session *session = id ? session_add(transcript, id) : NULL;
  if (!session) return NULL;
  session->title = json_string(arena, record, "title");
  session->time = time_of_record(transcript, record, "create_time");
  session->version.revision = time_read(arena, json_get(record, "update_time"));

  Tree tree = {0};
  read_nodes(transcript, &tree, mapping);
  ChatNode top = {.end.session = session, .visible = &top};
  for (Node **at = tree_sort(arena, &tree); at && *at && call_ok(arena->call); at++) {
    ChatNode *node = (ChatNode *)*at, *parent = (ChatNode *)node->node.parent;
    if (node->message && node->node.parent_id && !parent) {
      notice_add(transcript, transcript->line,
                 arena_printf(arena, "has node \"%s\", whose parent is missing; it starts a branch",
                              node->node.id));
    }
    place_chat_node(transcript, node, parent ? parent : &top);
    if (node->message) note_response(arena, node, record);
    const char *origin = id_read(arena, node->source, "metadata.branching_from_conversation_id");
    session_descend(session, origin, "fork", true);
  }
  const ChatNode *current = map_get(&tree.by_id, id_read(arena, record, "current_node"));
  if (current && current->end.tip) session->tip = current->end.tip;
  return NULL;
}

const Format *chatgpt_format(void) {
  static const Format format = {"chatgpt", "ChatGPT", recognizes_chatgpt,
                                .read = read_conversation};
  return &format;
}
