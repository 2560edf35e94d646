#include "import/formats/claude_code.h"

static const char *const tree_types[] = {"user",     "assistant",  "system",
                                         "progress", "attachment", NULL};

/* Lines outside the tree that can open a file, or that repeat what the tree has. */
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
                                                "api-request-blob",
                                                NULL};

/* A sub-agent's meta.json, if that names the call that started it. */
static bool is_agent_note(const Json *line) {
  return json_get(line, "agentType") && json_get(line, "toolUseId") && !json_get(line, "type");
}

static bool recognizes_claude_code(const Json *line) {
  const Json *type = json_get(line, "type");
  if (json_is(type, "summary")) return json_get(line, "leafUuid");
  if (json_is(type, "file-history-snapshot") || is_agent_note(line)) return true;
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
    const Json *result = json_get(record, "toolUseResult"), *agent = json_get(result, "agentId");
    line->spawned_agent = id_read(arena, agent ? agent : json_get(result, "runId"));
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
    line->delegates = true;
    map_put(arena, &file->delegations, prompt, call);
  }
}

static Reply *reply_new(Arena *arena, const char *model) {
  Reply *reply = arena_alloc(arena, sizeof *reply);
  if (!reply) return NULL;
  reply->model = model;
  for (int kind = 0; kind < TOKEN_KINDS; kind++) reply->tokens[kind] = -1;
  return reply;
}

static void reply_raise(Arena *arena, Reply *reply, const Json *usage) {
  usage_raise(reply->tokens, usage);
  parts_raise(arena, &reply->parts, usage);
}

/* One line says what a side call sent, and a line below it what came. */
static void read_side_call(Arena *arena, const ClaudeFile *file, ClaudeLine *line,
                           const Json *call) {
  const ClaudeLine *parent = map_get(&file->tree.by_id, line->node.parent_id);
  const Json *usage = json_get(json_get(call, "came"), "usage");
  line->side_model = id_read(arena, json_get(json_get(call, "sent"), "model"));
  if (!line->side_model && parent) line->side_model = parent->side_model;
  if (json_is_object(usage)) line->side_call = reply_new(arena, line->side_model);
  if (line->side_call) reply_raise(arena, line->side_call, usage);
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

  line->piece = (Piece){.content = content_read(arena, content), .time = line->node.time};
  line->message = message_new(transcript, "assistant", BY_AGENT, 0);
  line->reply = reply_new(arena, id_read(arena, json_get(api, "model")));
  if (!line->message || !line->reply) return;
  line->message->claim.id = line->reply->id = id;
  line->reply->request = id_read(arena, json_get(record, "requestId"));
  reply_raise(arena, line->reply, json_get(api, "usage"));
  line->kind = LINE_RESPONSE;
  if (line->piece.content.tools) note_delegations(arena, file, line, content);
}

static void read_claude_code_session(Transcript *transcript, ClaudeFile *file, const Json *record) {
  const Json *id = json_get(record, "sessionId");
  if (!json_is_string(id) || (file->last_session_id && json_is(id, file->last_session_id))) return;
  file->last_session_id = id_read(&transcript->arena, id);
  file->stem_is_named |= transcript->stem && json_is(id, transcript->stem);
}

static void read_links(Transcript *transcript, ClaudeFile *file, ClaudeLine *line,
                       const Json *record) {
  Arena *arena = &transcript->arena;
  const Json *parent = json_get(record, "parentUuid"), *fork = json_get(record, "forkedFrom");
  const Json *logical_parent = json_get(record, "logicalParentUuid");
  Node *previous = file->tree.last;
  line->node.parent_id = id_read(arena, json_is_string(parent) ? parent : logical_parent);
  if (!parent) line->node.parent = previous;
  line->is_root = json_is_null(parent) && !json_is(json_get(record, "subtype"), "compact_boundary");
  line->number = transcript->line;
  line->node.time = time_of_record(transcript, json_get(record, "timestamp"));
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
  if (!type && is_agent_note(record)) {
    file->called_by = id_read(arena, json_get(record, "toolUseId"));
    file->calling_agent = id_read(arena, json_get(record, "parentAgentId"));
    return NULL;
  }
  bool is_known = json_is_any(type, tree_types);
  bool is_user = json_is(type, "user"), is_assistant = json_is(type, "assistant");
  const char *fault = !is_known ? unknown_record(arena, record)
                      : (is_user || is_assistant) && !json_get(api, "content")
                          ? "has no message content"
                          : NULL;
  const char *id = id_read(arena, json_get(record, "uuid"));
  if ((fault || !is_known) && !id) return fault;

  const ClaudeLine *known = map_get(&file->tree.by_id, id);
  if (known) {
    if (known->reply) reply_raise(arena, known->reply, json_get(api, "usage"));
    return fault;
  }
  ClaudeLine *line = arena_alloc(arena, sizeof *line);
  if (!line) return NULL;
  if (!file->tree.first) file->first_hash = hash_text(0, json_source(record));
  line->node.id = id;
  read_claude_code_session(transcript, file, record);
  read_links(transcript, file, line, record);
  tree_add(arena, &file->tree, &line->node);
  if (fault || !is_known) return fault;

  if (is_side_log(line)) {
    read_side_call(arena, file, line, json_get(record, "attachment"));
  } else if (is_user) {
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
