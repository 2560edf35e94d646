#include "import/formats/claude_code.h"

static const char TREE_TYPES[] = "user|assistant|system|progress|attachment";

/* Lines outside the tree that can open a file, or that repeat what the tree has. */
static const char BOOKKEEPING_TYPES[] =
    "summary|custom-title|ai-title|file-history-snapshot|queue-operation|last-prompt|"
    "permission-mode|mode|agent-name|agent-color|agent-setting|pr-link|tag|worktree-state|"
    "bridge-session|relocated|api-request-blob";

/* A sub-agent's meta.json, if that names the call that started it. */
static bool is_agent_note(const Json *line) {
  return !json_get(line, "type") && json_get(line, "agentType") && json_get(line, "toolUseId");
}

static bool recognizes_claude_code(const Json *line) {
  const Json *type = json_get(line, "type");
  if (json_is(type, "summary")) return json_get(line, "leafUuid");
  if (json_is(type, "file-history-snapshot") || is_agent_note(line)) return true;
  if (json_is(type, BOOKKEEPING_TYPES)) return json_get(line, "sessionId");
  return json_is(type, TREE_TYPES) &&
         (json_get(line, "parentUuid") || json_get(line, "message.content"));
}

/* Returns whether the line is outside the tree. Such a line may have a title, or name a caller. */
static bool read_bookkeeping(Arena *arena, ClaudeFile *file, const Json *line) {
  if (is_agent_note(line)) {
    file->called_by = id_read(arena, line, "toolUseId");
    file->calling_agent = id_read(arena, line, "parentAgentId");
    return true;
  }
  if (!json_says(line, "type", BOOKKEEPING_TYPES)) return false;
  const char *custom = json_string(arena, line, "customTitle");
  const char *ai = json_string(arena, line, "aiTitle");
  const char *summary = json_string(arena, line, "summary");
  if (custom) file->custom_title = custom;
  if (ai) file->ai_title = ai;
  if (summary) map_put(arena, &file->summaries, id_read(arena, line, "leafUuid"), (void *)summary);
  return true;
}

static bool is_notification(const Json *record, const Json *text) {
  return json_says(record, "origin.kind", "task-notification|coordinator|peer|channel") ||
         json_is(text, "<task-notification>*|<teammate-message*");
}

/* Whether the content is nothing but the editor's notes on which file is open or selected. */
static bool is_editor_note(const Json *content) {
  static const char tags[] = "<ide_selection>*|<ide_opened_file>*";
  const Json *text = content;
  for (const Json *block = NULL; (block = json_element(content, block));) {
    if (!json_is(text = json_get(block, "text"), tags)) return false;
  }
  return json_is(text, tags) && json_is(text, "*</ide_selection>|*</ide_opened_file>");
}

/* Gives the line a message from the program itself, which the caller may find to be otherwise. */
static Message *add_line_message(Arena *arena, ClaudeLine *line, const char *role,
                                 Content content) {
  line->kind = LINE_CLIENT;
  return line->message = ARENA_NEW(arena, Message, {.time = line->node.time}, role, BY_CLIENT,
                                   .content = content);
}

/* Most "user" lines were not typed: they are tool results, or text that Claude Code added. */
static void read_user_line(Arena *arena, ClaudeLine *line, const Json *record) {
  const Json *content = json_get(record, "message.content"), *text = block_text(content, false);
  Message *message = add_line_message(arena, line, "user", content_read_words(arena, content));
  if (!message) return;
  line->prompt_id = id_read(arena, record, "promptId");
  if (content_is_result(&message->content)) {
    const Json *result = json_get(record, "toolUseResult");
    line->spawned_agent = id_read(arena, result, json_get(result, "agentId") ? "agentId" : "runId");
    line->spawning_call = message->content.tools->call_id;
    line->kind = LINE_RESULT;
    message->author = BY_NOBODY;
  } else if (json_true(record, "isCompactSummary")) {
    line->kind = LINE_RESULT;
  } else if (json_true(record, "isMeta")) {
    message->claim.ambiguous = true; /* unrelated sessions can have this line's uuid */
  } else if (json_is(text, "[Request interrupted*")) {
    line->outcome = "interrupted";
  } else if (is_notification(record, text)) {
    line->kind = LINE_COMMAND;
  } else if (!json_is(text, "<local-command-*|<bash-stdout>*|<bash-stderr>*") &&
             !is_editor_note(content)) {
    bool is_command = json_is(text, "<command-name>*|<command-message>*|<bash-input>*");
    line->kind = is_command ? LINE_COMMAND : LINE_PROMPT;
    message->author = line->is_sidechain ? BY_AGENT : BY_PERSON;
  }
}

/* Input that was sent while the agent was busy joins the current turn, and starts no new one. */
static void read_queued_input(Arena *arena, ClaudeLine *line, const Json *attachment) {
  const Json *prompt = json_get(attachment, "prompt");
  if (!json_says(attachment, "type", "queued_command") || !prompt) return;
  Message *message = add_line_message(arena, line, "user", content_read_words(arena, prompt));
  if (message && !is_notification(attachment, block_text(prompt, false)))
    message->author = line->is_sidechain ? BY_AGENT : BY_PERSON;
  line->kind = LINE_RESULT;
}

/* One line says what a side call sent, and a line below it what came. */
static void read_side_call(Arena *arena, ClaudeFile *file, ClaudeLine *line, const Json *record) {
  const ClaudeLine *parent = map_get(&file->tree.by_id, line->node.parent_id);
  const Json *usage = json_get(record, "attachment.came.usage");
  line->side_model = id_read(arena, record, "attachment.sent.model");
  if (!line->side_model && parent) line->side_model = parent->side_model;
  if (json_is_object(usage)) line->side_call = response_new(arena, line->side_model);
  response_raise(arena, line->side_call, usage);
}

static void read_assistant_line(Arena *arena, ClaudeFile *file, ClaudeLine *line,
                                const Json *record) {
  const Json *api = json_get(record, "message"), *content = json_get(api, "content");
  Message *message = add_line_message(arena, line, "assistant", content_read(arena, content));
  if (!message) return;
  message->claim.id = id_read(arena, api, "id");
  if (json_says(api, "model", "<synthetic>")) {
    if (json_true(record, "isApiErrorMessage")) line->outcome = "failed";
    return;
  }
  Response *usage = response_new(arena, id_read(arena, api, "model"));
  response_raise(arena, usage, json_get(api, "usage"));
  message->author = BY_AGENT;
  line->kind = LINE_RESPONSE;
  line->piece = (Piece){.content = message->content, .time = line->node.time};
  line->reply = ARENA_NEW(arena, Reply, usage, .id = message->claim.id,
                          .request = id_read(arena, record, "requestId"));

  for (const Json *block = NULL;
       message->content.tools && (block = json_element(content, block));) {
    if (!json_says(block, "name", "Task|Agent")) continue;
    const char *prompt = json_text(arena, json_get(block, "input.prompt")).start;
    Delegation call = {id_read(arena, block, "id"), line, map_get(&file->delegations, prompt)};
    map_put(arena, &file->delegations, prompt, arena_clone(arena, &call, sizeof call));
    line->delegates = true;
  }
}

/* Reads what any line of the tree has: its session, its parent, its time and its agent. */
static void read_links(Transcript *transcript, ClaudeFile *file, ClaudeLine *line,
                       const Json *record) {
  Arena *arena = &transcript->arena;
  const char *session = id_read(arena, record, "sessionId");
  if (session) file->last_session_id = session;
  file->stem_is_named |= same_id(session, transcript->stem);

  const Json *parent = json_get(record, "parentUuid"), *fork = json_get(record, "forkedFrom");
  Node *previous = file->tree.last;
  if (!previous) file->first_hash = hash_text(0, json_source(record));
  line->node.parent_id =
      id_read(arena, record, json_is_string(parent) ? "parentUuid" : "logicalParentUuid");
  if (!parent) line->node.parent = previous;
  line->is_root = json_is_null(parent) && !json_says(record, "subtype", "compact_boundary");
  line->node.time = time_of_record(transcript, record, "timestamp");
  if (!line->node.time && previous && !line->node.parent_id) line->node.time = previous->time;

  line->is_sidechain = json_true(record, "isSidechain");
  if (line->is_sidechain) line->agent = id_read(arena, record, "agentId");
  if (fork && !line->is_sidechain) {
    file->forked_from = id_read(arena, fork, "sessionId");
    line->copied_from = id_read(arena, fork, "messageUuid");
  }
  tree_add(arena, &file->tree, &line->node);
}

static const char *read_claude_code_line(Transcript *transcript, void *state, const Json *record) {
  ClaudeFile *file = state;
  Arena *arena = &transcript->arena;
  const Json *type = json_get(record, "type");
  bool is_known = json_is(type, TREE_TYPES);
  if (!is_known && read_bookkeeping(arena, file, record)) return NULL;
  const char *fault = is_known ? NULL : unknown_record(arena, record);
  if (json_is(type, "user|assistant") && !json_get(record, "message.content"))
    fault = "has no message content";

  /* A line that cannot be read still goes in the tree, since another may name it as its parent. */
  const char *id = id_read(arena, record, "uuid");
  const ClaudeLine *known = map_get(&file->tree.by_id, id);
  if (known && known->reply)
    response_raise(arena, known->reply->usage, json_get(record, "message.usage"));
  if (known || ((fault || !is_known) && !id)) return fault;
  ClaudeLine *line = ARENA_NEW(arena, ClaudeLine, .node.id = id, .number = transcript->line);
  if (line) read_links(transcript, file, line, record);
  if (!line || fault || !is_known) return fault;

  usage_check(transcript,
              json_get(record, is_side_log(line) ? "attachment.came.usage" : "message.usage"));
  if (is_side_log(line)) {
    read_side_call(arena, file, line, record);
  } else if (json_is(type, "user")) {
    read_user_line(arena, line, record);
  } else if (json_is(type, "assistant")) {
    read_assistant_line(arena, file, line, record);
  } else if (json_is(type, "progress")) {
    line->spawned_agent = id_read(arena, record, "data.agentId");
    line->spawning_call = id_read(arena, record, "parentToolUseID");
  } else {
    read_queued_input(arena, line, json_get(record, "attachment"));
  }
  return NULL;
}

const Format *claude_code_format(void) {
  static const Format format = {"claude-code",          "Claude Code",
                                recognizes_claude_code, sizeof(ClaudeFile),
                                read_claude_code_line,  .finish = claude_code_finish};
  return &format;
}
