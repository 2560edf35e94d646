#include "import/formats/codex.h"

#include "schema/install.h"

static const char *const envelope_types[] = {"session_meta",
                                             "turn_context",
                                             "response_item",
                                             "event_msg",
                                             "compacted",
                                             "token_usage_record",
                                             "world_state",
                                             "inter_agent_communication",
                                             "inter_agent_communication_metadata",
                                             NULL};

/* In the earliest rollouts, the header and the items are not wrapped in a "payload". */
static bool is_bare_header(const Json *line) {
  return !json_get(line, "type") && json_get(line, "id") && json_get(line, "timestamp") &&
         (json_get(line, "instructions") || json_get(line, "git"));
}

/* A line of session_index.jsonl. */
static bool is_thread_name(const Json *line) {
  return !json_get(line, "type") && json_get(line, "id") &&
         json_is_string(json_get(line, "thread_name"));
}

static bool recognizes_codex(const Json *line) {
  return is_bare_header(line) || is_thread_name(line) ||
         (json_is_any(json_get(line, "type"), envelope_types) &&
          json_is_object(json_get(line, "payload")));
}

static const char *spawner_of(Arena *arena, const Json *meta) {
  const Json *spawn = json_get(json_get(json_get(meta, "source"), "subagent"), "thread_spawn");
  const char *id = id_read(arena, json_get(meta, "parent_thread_id"));
  return id ? id : id_read(arena, json_get(spawn, "parent_thread_id"));
}

static bool is_paginated(const Json *meta) {
  return json_is(json_get(meta, "history_mode"), "paginated");
}

/* Despite its name, a paginated base's thread_id is that of a rollout, which may be the thread's
 * own. */
static const char *base_of(Arena *arena, const Json *meta) {
  return id_read(arena, json_get(json_get(meta, "history_base"), "thread_id"));
}

static const char *parent_of(Arena *arena, const Json *meta) {
  const char *id = spawner_of(arena, meta);
  if (!id) id = id_read(arena, json_get(meta, "forked_from_id"));
  return id || is_paginated(meta) ? id : base_of(arena, meta);
}

static const char *codex_named_parent(Arena *arena, const Json *line) {
  const Json *meta = json_get(line, "payload");
  const char *parent = parent_of(arena, meta);
  return parent || !base_of(arena, meta) ? parent : id_read(arena, json_get(meta, "id"));
}

/* Reads a header. Only the first is the file's own: a fork goes on to repeat its ancestors'. */
static void read_meta(Arena *arena, CodexFile *file, const Json *meta, sqlite3_int64 time) {
  const char *id = id_read(arena, json_get(meta, "id")), *parent = parent_of(arena, meta);
  const char *relation = spawner_of(arena, meta) ? "spawn" : "fork";
  if (!id) return;
  file->says_copied |= file->id || json_is_string(json_get(meta, "forked_from_id"));
  if (!file->id) {
    const Json *base = json_get(meta, "history_base"), *name = json_get(meta, "agent_nickname");
    file->id = file->root = id;
    file->parent = parent;
    file->relation = relation;
    file->paginated = is_paginated(meta);
    file->base = base_of(arena, meta);
    file->delegated = spawner_of(arena, meta) || json_get(json_get(meta, "source"), "subagent") ||
                      json_is(json_get(meta, "thread_source"), "subagent");
    file->time = time_read(arena, json_get(meta, "timestamp"));
    if (!file->time) file->time = time ? time : time_of_uuid(id);
    file->first_own_line = json_count(json_get(meta, "subagent_history_start_ordinal"));
    file->continues_from = json_count(json_get(base, "end_ordinal_exclusive"));
    if (json_is_string(name)) file->title = json_text(arena, name).start;
  }
  if (!parent || !text_equal(text_of(id), text_of(file->root))) return;
  file->root = parent;
  Ancestor *ancestor = id == file->id ? NULL : arena_alloc(arena, sizeof *ancestor);
  if (!ancestor) return;
  *ancestor = (Ancestor){id, parent, relation, NULL};
  *(file->ancestors ? &file->last_ancestor->next : &file->ancestors) = ancestor;
  file->last_ancestor = ancestor;
}

static CodexEntry *add_entry(Arena *arena, CodexFile *file, EntryKind kind, sqlite3_int64 time) {
  CodexEntry *entry = arena_alloc(arena, sizeof *entry);
  if (!entry) return NULL;
  *entry = (CodexEntry){.kind = kind, .time = time, .model = file->model};
  *(file->entries ? &file->last_entry->next : &file->entries) = entry;
  return file->last_entry = entry;
}

static const Json *last_text(const Json *content) {
  const Json *text = NULL;
  for (const Json *block = NULL; (block = json_element(content, block));) {
    if (json_is_string(json_get(block, "text"))) text = json_get(block, "text");
  }
  return text;
}

static void read_codex_message(Arena *arena, CodexEntry *entry, const Json *item) {
  static const char *const injected[] = {"<environment_context>",
                                         "<user_instructions>",
                                         "# AGENTS.md",
                                         "<turn_aborted>",
                                         "<skill>",
                                         "<user_shell_command>",
                                         "<subagent_notification>",
                                         "<user_action>",
                                         NULL};
  const Json *role = json_get(item, "role"), *content = json_get(item, "content");
  Message *message = entry->message;
  if (json_is(role, "assistant")) {
    message->content = content_read(arena, content);
    return;
  }
  message->content = content_read_words(arena, content);
  message->author = BY_CLIENT;
  message->role = json_is(role, "user") ? "user" : json_is(role, "system") ? "system" : "developer";
  if (json_is(role, "user") && !opens_with(first_text(content), injected)) {
    entry->words = json_text(arena, last_text(content)).start;
  }
}

/* An item that is not a message is stored whole, as the Responses API has it. */
static const char *read_item(Transcript *transcript, CodexFile *file, const Json *item,
                             sqlite3_int64 time) {
  static const char *const known[] = {"message",
                                      "agent_message",
                                      "reasoning",
                                      "web_search_call",
                                      "image_generation_call",
                                      "compaction",
                                      "tool_search_call",
                                      "tool_search_output",
                                      "local_shell_call",
                                      NULL};
  Arena *arena = &transcript->arena;
  const Json *type = json_get(item, "type");
  if (json_is(type, "ghost_snapshot")) return NULL;
  if (!json_is_any(type, known) && !json_get(item, "call_id")) return unknown_record(arena, item);
  CodexEntry *entry = add_entry(arena, file, ENTRY_ITEM, time);
  Message *message = message_new(transcript, "assistant", BY_AGENT, time);
  if (!entry || !message) return NULL;

  entry->message = message;
  message->ordinal = file->ordinal;
  message->claim.id = id_read(arena, json_get(item, "id"));
  if (json_is(type, "message")) {
    read_codex_message(arena, entry, item);
  } else if (json_is(type, "agent_message")) {
    message->role = "user";
    message->content = content_read_words(arena, json_get(item, "content"));
    entry->confirmed = true;
  } else {
    message->content = content_read(arena, item);
    if (content_is_result(&message->content)) {
      message->role = "tool";
      message->author = BY_NOBODY;
    }
  }
  if (!message->claim.id) {
    entry->hash = hash_text(hash_text(0, text_of(message->role)), message->content.text);
  }
  return NULL;
}

/* Codex's input count includes cached tokens and behalf_usage's does not, so we subtract them.
 * Returns a hash of the counts as they were written. */
static sqlite3_uint64 read_usage(const Json *usage, sqlite3_int64 tokens[TOKEN_KINDS]) {
  tokens[TOKENS_INPUT] = json_count(json_get(usage, "input_tokens"));
  tokens[TOKENS_OUTPUT] = json_count(json_get(usage, "output_tokens"));
  tokens[TOKENS_CACHE_READ] = json_count(json_get(usage, "cached_input_tokens"));
  tokens[TOKENS_CACHE_WRITE] = json_count(json_get(usage, "cache_write_input_tokens"));
  tokens[TOKENS_CACHE_WRITE_1H] = -1;
  sqlite3_uint64 hash = 0;
  for (int kind = TOKENS_INPUT; kind <= TOKENS_CACHE_READ; kind++) {
    hash = hash_number(hash, (sqlite3_uint64)tokens[kind]);
  }
  for (int kind = TOKENS_CACHE_READ; kind <= TOKENS_CACHE_WRITE && tokens[TOKENS_INPUT] > 0;
       kind++) {
    if (tokens[kind] > 0)
      tokens[TOKENS_INPUT] -=
          tokens[kind] < tokens[TOKENS_INPUT] ? tokens[kind] : tokens[TOKENS_INPUT];
  }
  return hash;
}

/* Codex sends most counts twice, and sends estimates of the context's size in the same form. So a
 * count is a response only if the running total changed and it has input or output of its own. */
static void read_count(Arena *arena, CodexFile *file, const Json *info, sqlite3_int64 time,
                       bool is_own) {
  const Json *last = json_get(info, "last_token_usage"),
             *total = json_get(info, "total_token_usage");
  if (!json_is_object(info)) return;
  sqlite3_int64 ignored[TOKEN_KINDS];
  sqlite3_uint64 total_hash = read_usage(json_is_object(total) ? total : last, ignored);
  bool changed = total_hash != file->last_total;
  file->last_total = total_hash;
  bool spent = json_count(json_get(last, "input_tokens")) > 0 ||
               json_count(json_get(last, "output_tokens")) > 0;
  CodexEntry *entry = changed && spent && is_own ? add_entry(arena, file, ENTRY_COUNT, time) : NULL;
  if (!entry) return;
  sqlite3_uint64 last_hash = read_usage(last, entry->tokens);
  entry->hash = hash_number(total_hash, last_hash);
  entry->is_first = total_hash == last_hash;
}

/* Reads the events that mark turns, prompts and titles. The rest repeat items, or are for show. */
static void read_event(Arena *arena, CodexFile *file, const Json *event, sqlite3_int64 time) {
  static const char *const starts[] = {"task_started", "turn_started", NULL};
  static const char *const ends[] = {"task_complete", "turn_complete", "turn_aborted", NULL};
  const Json *type = json_get(event, "type"), *item = json_get(event, "item");
  CodexEntry found = {.kind = ENTRY_TYPED, .time = time};
  if (json_is_any(type, starts)) {
    found.kind = ENTRY_START;
    found.id = id_read(arena, json_get(event, "turn_id"));
  } else if (json_is_any(type, ends)) {
    found.kind = ENTRY_END;
    found.outcome = json_is(type, "turn_aborted")              ? "interrupted"
                    : json_is_object(json_get(event, "error")) ? "failed"
                                                               : "completed";
  } else if (json_is(type, "thread_rolled_back")) {
    found.kind = ENTRY_ROLLBACK;
    found.turns = json_count(json_get(event, "num_turns"));
  } else if (json_is(type, "user_message")) {
    found.words = json_text(arena, json_get(event, "message")).start;
  } else if (json_is(type, "item_completed") && json_is(json_get(item, "type"), "UserMessage")) {
    found.words = json_text(arena, last_text(json_get(item, "content"))).start;
  } else {
    const Json *name = json_get(event, "thread_name");
    if (json_is_string(name)) file->title = json_text(arena, name).start;
    return;
  }
  file->marks_typed |= found.kind == ENTRY_TYPED;
  CodexEntry *entry = add_entry(arena, file, found.kind, time);
  if (entry) *entry = found;
}

/* The index of titles is often read before the threads that it names. */
static void read_thread_name(Arena *arena, const Json *line) {
  const char *id = id_read(arena, json_get(line, "id"));
  const char *title = json_text(arena, json_get(line, "thread_name")).start;
  if (!id || !*title) return;
  Cleanup *mark = arena->call->cleanups;
  if (query_int(arena->call, SQL(session_was_read), "k", id)) {
    query_run(arena->call, SQL(title_session), "kkb", id, title, false);
  } else {
    schema_require(arena->call, PIECE(rollouts));
    query_run(arena->call, SQL(note_early_title), "kk", id, title);
  }
  call_unwind(arena->call, mark);
}

static const char *read_codex_line(Transcript *transcript, void *state, const Json *line) {
  CodexFile *file = state;
  Arena *arena = &transcript->arena;
  const Json *type = json_get(line, "type"), *payload = json_get(line, "payload");
  sqlite3_int64 time = time_of_record(transcript, json_get(line, "timestamp"));
  sqlite3_int64 ordinal = json_count(json_get(line, "ordinal"));
  file->ordinal = ordinal < 0 ? file->lines : ordinal;
  bool is_own = file->ordinal >= file->first_own_line;
  file->lines++;

  if (json_is(type, "session_meta") || is_bare_header(line)) {
    read_meta(arena, file, payload ? payload : line, time);
  } else if (!payload && is_thread_name(line)) {
    read_thread_name(arena, line);
  } else if (!payload) {
    return json_get(line, "record_type") ? NULL : read_item(transcript, file, line, time);
  } else if (!json_is_any(type, envelope_types)) {
    return unknown_record(arena, line);
  } else if (json_is(type, "turn_context")) {
    if (json_get(payload, "model")) file->model = id_read(arena, json_get(payload, "model"));
  } else if (json_is(json_get(payload, "type"), "token_count")) {
    read_count(arena, file, json_get(payload, "info"), time, is_own);
  } else if (is_own && json_is(type, "event_msg")) {
    read_event(arena, file, payload, time);
  } else if (is_own && json_is(type, "response_item")) {
    return read_item(transcript, file, payload, time);
  } else if (is_own && json_is(type, "token_usage_record")) {
    CodexEntry *entry = add_entry(arena, file, ENTRY_REPORT, time);
    if (!entry) return NULL;
    entry->id = id_read(arena, json_get(payload, "response_id"));
    if (json_get(payload, "model")) entry->model = id_read(arena, json_get(payload, "model"));
    entry->hash = read_usage(json_get(payload, "usage"), entry->tokens);
  }
  return NULL;
}

const Format *codex_format(void) {
  static const Format format = {.name = "codex",
                                .agent = "Codex",
                                .recognizes = recognizes_codex,
                                .state_size = sizeof(CodexFile),
                                .read = read_codex_line,
                                .finish = codex_finish,
                                .named_parent = codex_named_parent};
  return &format;
}
