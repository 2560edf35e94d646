#include "import/formats/content.h"

static const char RESULT_TYPES[] =
    "*tool_result|*_call_output|tool_search_output|program_output|mcp_approval_response";

/* The member that has the id of the call which a block of that type makes or answers. */
static const char *member_with_call(const Json *block, const Json *type) {
  if (json_is(type, "*tool_result")) return "tool_use_id";
  if (json_is(type, "*tool_use|mcp_approval_request")) return "id";
  if (json_is(type, "mcp_approval_response")) return "approval_request_id";
  if (json_is(type, "local_shell_call_output") && !json_says(block, "call_id", "*")) return "id";
  return json_is(type, "*_call|program") || json_is(type, RESULT_TYPES) ? "call_id" : NULL;
}

static ToolBlock *read_tool_block(Arena *arena, const Json *block, int index) {
  const Json *type = json_get(block, "type"), *flag = json_get(block, "is_error");
  const char *member = member_with_call(block, type);
  const char *id = member ? json_string(arena, block, member) : NULL;
  if (!id) return NULL;
  const char *shape = json_is(type, "*tool_result") ? "tool_calls" : json_text(arena, type).start;
  const char *name = json_string(arena, block, "name");
  if (!name && json_says(block, "call_id", "*")) name = shape;
  bool is_result = json_is(type, RESULT_TYPES);
  int is_error = is_result && json_says(block, "status", "failed") ? 1 : -1;
  if (flag && !json_is_null(flag)) is_error = json_true(flag, "");
  return ARENA_NEW(arena, ToolBlock, id, shape, name, is_result, is_error, index, NULL);
}

Content content_read(Arena *arena, const Json *value) {
  if (!value || json_is_null(value) || json_is_string(value))
    return (Content){.text = json_text(arena, value)};
  Content content = {.text = arena_copy(arena, json_source(value)), .is_json = true};
  if (json_is_object(value)) content.tools = read_tool_block(arena, value, -1);
  ToolBlock **link = &content.tools;
  for (const Json *block = NULL; (block = json_element(value, block));) {
    *link = read_tool_block(arena, block, content.blocks++);
    if (*link) link = &(*link)->next;
  }
  return content;
}

Content content_read_words(Arena *arena, const Json *value) {
  enum { SPAN_OF_TYPE_AND_TEXT = 6 };
  const Json *text = json_get(json_element(value, NULL), "text");
  bool plain = json_is_string(text) && value->span == SPAN_OF_TYPE_AND_TEXT;
  return content_read(arena, plain ? text : value);
}

/* The elements of an array, without its brackets. */
static Text elements(const Content *content) {
  return (Text){content->text.start + 1, content->text.length - 2};
}

static bool extends(const Content *longer, const Content *content) {
  if (content->blocks == 0 || longer->blocks == 0) return content->blocks == 0;
  Text start = elements(content);
  return longer->blocks > content->blocks && elements(longer).length > start.length &&
         text_equal((Text){elements(longer).start, start.length}, start);
}

void pieces_add(Piece **pieces, Piece *piece) {
  enum { FURTHEST_BACK = 100 };
  const Piece *earlier = *pieces;
  if (earlier && earlier->content.blocks > 0 && piece->content.blocks == 0) return;
  for (int i = 0; earlier && i < FURTHEST_BACK; i++, earlier = earlier->earlier) {
    bool once = earlier->time == piece->time || earlier->content.tools;
    if (once && text_equal(earlier->content.text, piece->content.text)) return;
  }
  bool replaces = *pieces && extends(&piece->content, &(*pieces)->content);
  piece->earlier = replaces ? (*pieces)->earlier : *pieces;
  *pieces = piece;
}

/* If there are several pieces, pieces_add() has made sure that each is an array with blocks. */
Content pieces_join(Arena *arena, Piece *pieces) {
  if (!pieces->earlier) return pieces->content;
  Content whole = {.text.length = 1, .is_json = true};
  for (const Piece *piece = pieces; piece; piece = piece->earlier) {
    whole.text.length += elements(&piece->content).length + 1;
    whole.blocks += piece->content.blocks;
  }
  char *text = arena_bytes(arena, whole.text.length);
  if (!text) return pieces->content;

  char *at = text + whole.text.length - 1;
  int first_block = whole.blocks;
  *at = ']';
  for (const Piece *piece = pieces; piece; piece = piece->earlier) {
    Text part = elements(&piece->content);
    at -= part.length + 1;
    *at = piece->earlier ? ',' : '[';
    memcpy(at + 1, part.start, part.length);

    first_block -= piece->content.blocks;
    ToolBlock *tools = piece->content.tools, **link = &tools;
    for (; *link; link = &(*link)->next) (*link)->index += first_block;
    *link = whole.tools;
    whole.tools = tools;
  }
  whole.text.start = text;
  return whole;
}

bool content_awaits_result(const Content *content) {
  int open = 0;
  for (const ToolBlock *tool = content->tools; tool; tool = tool->next)
    open += tool->is_result ? -1 : 1;
  return open > 0;
}

bool content_is_result(const Content *content) {
  return content->tools && content->tools->is_result && content->tools->index <= 0;
}

const Json *block_text(const Json *content, bool last) {
  const Json *text = json_is_string(content) && !last ? content : NULL;
  for (const Json *block = NULL; (last || !text) && (block = json_element(content, block));) {
    if (json_says(block, "text", "*")) text = json_get(block, "text");
  }
  return text;
}
