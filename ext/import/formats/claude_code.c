#include "import/formats/claude_code.h"

static const char *const tree_types[] = {"user",     "assistant",  "system",
                                         "progress", "attachment", NULL};

static const char *const bookkeeping_types[] = {"summary",
                                                "custom-title",
                                                "ai-title",
                                                "file-history-snapshot",
                                                "queue-operation",
                                                "last-prompt",
                                                "permission-mode",
                                                "mode",
                                                "agent-name",
                                                "agent-color",
                                                "agent-setting",
                                                "pr-link",
                                                "tag",
                                                "worktree-state",
                                                "bridge-session",
                                                "relocated",
                                                NULL};

static bool recognizes_claude_code(const Json *line) {
  const Json *type = json_get(line, "type");
  if (json_is(type, "summary")) return json_get(line, "leafUuid");
  if (json_is(type, "file-history-snapshot")) return true;
  if (json_is_any(type, bookkeeping_types)) return json_get(line, "sessionId");
  return json_is_any(type, tree_types) &&
         (json_get(line, "parentUuid") || json_get(json_get(line, "message"), "content"));
}

static void read_title(Arena *arena, ClaudeFile *file, const Json *line) {
  const Json *custom = json_get(line, "customTitle"), *ai = json_get(line, "aiTitle");
  const Json *summary = json_get(line, "summary");
  if (json_is_string(custom)) file->custom_title = json_text(arena, custom).start;
  if (json_is_string(ai)) file->ai_title = json_text(arena, ai).start;
  if (json_is_string(summary)) {
    map_put(arena, &file->summaries, id_read(arena, json_get(line, "leafUuid")),
            (void *)json_text(arena, summary).start);
  }
}

static bool is_notification(const Json *origin, const Json *text) {
  static const char *const origins[] = {"task-notification", "coordinator", "peer", "channel",
                                        NULL};
  static const char *const tags[] = {"<task-notification>", "<teammate-message", NULL};
  return json_is_any(json_get(origin, "kind"), origins) || opens_with(text, tags);
}

/* Whether the content is nothing but the editor's notes on which file is open or selected. */
static bool is_editor_note(const Json *content) {
  static const char *const tags[] = {"<ide_selection>", "<ide_opened_file>", NULL};
  const Json *text = content;
  for (const Json *block = NULL; (block = json_element(content, block));) {
    text = json_get(block, "text");
    if (!opens_with(text, tags)) return false;
  }
  return opens_with(text, tags) &&
         (closes_with(text, "</ide_selection>") || closes_with(text, "</ide_opened_file>"));
}

/* Most "user" lines were not typed: they are tool results, or text that Claude Code added. */
static void classify_user_line(ClaudeLine *line, const Json *record, const Json *content) {
  static const char *const interruption[] = {"[Request interrupted", NULL};
  static const char *const output[] = {"<local-command-", "<bash-stdout>", "<bash-stderr>", NULL};
  static const char *const commands[] = {"<command-name>", "<command-message>", "<bash-input>",
                                         NULL};
  const Json *text = first_text(content);
  Message *message = line->message;
  message->author = BY_CLIENT;
  line->kind = LINE_CLIENT;
  if (content_is_result(&message->content)) {
    message->author = BY_NOBODY;
    line->kind = LINE_RESULT;
  } else if (json_is_true(json_get(record, "isCompactSummary"))) {
    line->kind = LINE_RESULT;
  } else if (json_is_true(json_get(record, "isMeta"))) {
    message->claim.ambiguous = true; /* unrelated sessions can have this line's uuid */
  } else if (opens_with(text, interruption)) {
    line->outcome = "interrupted";
  } else if (is_notification(json_get(record, "origin"), text)) {
    line->kind = LINE_COMMAND;
  } else if (!opens_with(text, output) && !is_editor_note(content)) {
    message->author = line->is_sidechain ? BY_AGENT : BY_PERSON;
    line->kind = opens_with(text, commands) ? LINE_COMMAND : LINE_PROMPT;
  }
}

static void read_user_line(Transcript *transcript, ClaudeLine *line, const Json *record) {
  Arena *arena = &transcript->arena;
  const Json *content = json_get(json_get(record, "message"), "content");
  line->message = message_new(transcript, "user", BY_PERSON, line->node.time);
  if (!line->message) return;
  line->message->content = content_read_words(arena, content);
  classify_user_line(line, record, content);
  if (line->message->author == BY_NOBODY) {
    line->spawned_agent = id_read(arena, json_get(json_get(record, "toolUseResult"), "agentId"));
    line->spawning_call = line->message->content.tools->call_id;
  } else {
    line->prompt_id = id_read(arena, json_get(record, "promptId"));
  }
}

/* Input that was sent while the agent was busy joins the current turn, and starts no new one. */
static void read_queued_input(Transcript *transcript, ClaudeLine *line, const Json *attachment) {
  const Json *prompt = json_get(attachment, "prompt");
  if (!json_is(json_get(attachment, "type"), "queued_command") || !prompt) return;
  Author author = is_notification(json_get(attachment, "origin"), first_text(prompt)) ? BY_CLIENT
                  : line->is_sidechain                                                ? BY_AGENT
                                                                                      : BY_PERSON;
  line->message = message_new(transcript, "user", author, line->node.time);
  if (!line->message) return;
  line->message->content = content_read_words(&transcript->arena, prompt);
  line->kind = LINE_RESULT;
}

static void note_delegations(Arena *arena, ClaudeFile *file, ClaudeLine *line,
                             const Json *content) {
  static const char *const tools[] = {"Task", "Agent", NULL};
  for (const Json *block = NULL; (block = json_element(content, block));) {
    if (!json_is_any(json_get(block, "name"), tools)) continue;
    const char *prompt = json_text(arena, json_get(json_get(block, "input"), "prompt")).start;
    Delegation *call = arena_alloc(arena, sizeof *call);
    if (!call) return;
    *call = (Delegation){id_read(arena, json_get(block, "id")), line,
                         map_get(&file->delegations, prompt)};
    map_put(arena, &file->delegations, prompt, call);
  }
}

static void read_assistant_line(Transcript *transcript, ClaudeFile *file, ClaudeLine *line,
                                const Json *record) {
  Arena *arena = &transcript->arena;
  const Json *api = json_get(record, "message"), *content = json_get(api, "content");
  const char *id = id_read(arena, json_get(api, "id"));
  if (json_is(json_get(api, "model"), "<synthetic>")) {
    line->message = message_new(transcript, "assistant", BY_CLIENT, line->node.time);
    if (!line->message) return;
    line->message->claim.id = id;
    line->message->content = content_read(arena, content);
    line->kind = LINE_CLIENT;
    if (json_is_true(json_get(record, "isApiErrorMessage"))) line->outcome = "failed";
    return;
  }

  const ClaudeLine *first = map_get(&file->replies, id);
  line->message = first ? first->message : message_new(transcript, "assistant", BY_AGENT, 0);
  line->reply = first ? first->reply : arena_alloc(arena, sizeof(Reply));
  if (!line->message || !line->reply) return;
  if (!first) {
    *line->reply = (Reply){id_read(arena, json_get(api, "model")), .tokens = {-1, -1, -1, -1, -1}};
    line->message->claim.id = id;
    map_put(arena, &file->replies, id, line);
  }
  usage_raise(line->reply->tokens, json_get(api, "usage"));
  line->piece = (Piece){.content = content_read(arena, content), .time = line->node.time};
  line->kind = LINE_RESPONSE;
  if (line->piece.content.tools) note_delegations(arena, file, line, content);
}

static void read_claude_code_session(Transcript *transcript, ClaudeFile *file, const Json *record) {
  const Json *id = json_get(record, "sessionId");
  if (!json_is_string(id) || (file->last_session_id && json_is(id, file->last_session_id))) return;
  file->last_session_id = id_read(&transcript->arena, id);
  file->stem_is_named |= transcript->stem && json_is(id, transcript->stem);
}

static void read_links(Arena *arena, ClaudeFile *file, ClaudeLine *line, const Json *record) {
  const Json *parent = json_get(record, "parentUuid"), *fork = json_get(record, "forkedFrom");
  const Json *logical_parent = json_get(record, "logicalParentUuid");
  Node *previous = file->tree.last;
  line->node.parent_id = id_read(arena, json_is_string(parent) ? parent : logical_parent);
  if (!parent) line->node.parent = previous;
  line->is_root = json_is_null(parent) && !json_is(json_get(record, "subtype"), "compact_boundary");
  line->node.time = time_read(arena, json_get(record, "timestamp"));
  if (!line->node.time && previous && !line->node.parent_id) line->node.time = previous->time;

  line->is_sidechain = json_is_true(json_get(record, "isSidechain"));
  if (line->is_sidechain) line->agent = id_read(arena, json_get(record, "agentId"));
  if (fork && !line->is_sidechain) {
    file->forked_from = id_read(arena, json_get(fork, "sessionId"));
    line->copied_from = id_read(arena, json_get(fork, "messageUuid"));
  }
}

static const char *read_claude_code_line(Transcript *transcript, void *state, const Json *record) {
  ClaudeFile *file = state;
  Arena *arena = &transcript->arena;
  const Json *type = json_get(record, "type"), *api = json_get(record, "message");
  if (json_is_any(type, bookkeeping_types)) {
    read_title(arena, file, record);
    return NULL;
  }
  bool is_user = json_is(type, "user"), is_assistant = json_is(type, "assistant");
  const char *fault = !json_is_any(type, tree_types) ? unknown_type(arena, type)
                      : (is_user || is_assistant) && !json_get(api, "content")
                          ? "has no message content"
                          : NULL;
  const char *id = id_read(arena, json_get(record, "uuid"));
  if (fault && !id) return fault;

  const ClaudeLine *known = map_get(&file->tree.by_id, id);
  if (known) {
    if (known->reply) usage_raise(known->reply->tokens, json_get(api, "usage"));
    return fault;
  }
  ClaudeLine *line = arena_alloc(arena, sizeof *line);
  if (!line) return NULL;
  if (!file->tree.first) file->first_hash = hash_text(0, json_source(record));
  line->node.id = id;
  read_claude_code_session(transcript, file, record);
  read_links(arena, file, line, record);
  tree_add(arena, &file->tree, &line->node);
  if (fault) return fault;

  if (is_user) {
    read_user_line(transcript, line, record);
  } else if (is_assistant) {
    read_assistant_line(transcript, file, line, record);
  } else if (json_is(type, "progress")) {
    line->spawned_agent = id_read(arena, json_get(json_get(record, "data"), "agentId"));
    if (line->spawned_agent)
      line->spawning_call = id_read(arena, json_get(record, "parentToolUseID"));
  } else {
    read_queued_input(transcript, line, json_get(record, "attachment"));
  }
  return NULL;
}

const Format *claude_code_format(void) {
  static const Format format = {.name = "claude-code",
                                .agent = "Claude Code",
                                .recognizes = recognizes_claude_code,
                                .state_size = sizeof(ClaudeFile),
                                .read = read_claude_code_line,
                                .finish = claude_code_finish};
  return &format;
}
