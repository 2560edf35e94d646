#include "import/formats/codex.h"

#include "schema/install.h"

static const char ENVELOPE_TYPES[] =
    "response_item|event_msg|turn_context|session_meta|compacted|token_usage_record|world_state|"
    "inter_agent_communication|inter_agent_communication_metadata";

/* In the earliest rollouts, the header and the items are not wrapped in a "payload". */
static bool is_bare_header(const Json *line) {
  return !json_get(line, "type") && json_get(line, "id") && json_get(line, "timestamp") &&
         (json_get(line, "instructions") || json_get(line, "git"));
}

/* A line of session_index.jsonl. */
static bool is_thread_name(const Json *line) {
  return !json_get(line, "type") && json_get(line, "id") && json_says(line, "thread_name", "*");
}

static bool recognizes_codex(const Json *line) {
  return is_bare_header(line) || is_thread_name(line) ||
         (json_says(line, "type", ENVELOPE_TYPES) && json_is_object(json_get(line, "payload")));
}

static const char *spawner_of(Arena *arena, const Json *meta) {
  const char *id = id_read(arena, meta, "parent_thread_id");
  return id ? id : id_read(arena, meta, "source.subagent.thread_spawn.parent_thread_id");
}

/* Despite its name, a paginated base's thread_id is a rollout's, and may be in the same thread. */
static const char *parent_of(Arena *arena, const Json *meta) {
  const char *id = spawner_of(arena, meta);
  if (!id) id = id_read(arena, meta, "forked_from_id");
  if (id || json_says(meta, "history_mode", "paginated")) return id;
  return id_read(arena, meta, "history_base.thread_id");
}

static const char *codex_named_parent(Arena *arena, const Json *line) {
  const Json *meta = json_get(line, "payload");
  const char *parent = parent_of(arena, meta);
  return parent || !json_get(meta, "history_base.thread_id") ? parent : id_read(arena, meta, "id");
}

/* Reads a header. Only the first is the file's own: a fork goes on to repeat its ancestors'. */
static void read_meta(Arena *arena, CodexFile *file, const Json *meta, sqlite3_int64 time) {
  const char *id = id_read(arena, meta, "id"), *parent = parent_of(arena, meta);
  const char *relation = spawner_of(arena, meta) ? "spawn" : "fork";
  if (!id) return;
  file->says_copied |= file->id || json_says(meta, "forked_from_id", "*");
  if (!file->id) {
    file->id = id;
    file->root = parent ? parent : id;
    file->parent = parent;
    file->relation = relation;
    file->paginated = json_says(meta, "history_mode", "paginated");
    file->base = id_read(arena, meta, "history_base.thread_id");
    file->delegated = spawner_of(arena, meta) || json_get(meta, "source.subagent") ||
                      json_says(meta, "thread_source", "subagent");
    file->time = time_read(arena, json_get(meta, "timestamp"));
    if (!file->time) file->time = time ? time : time_of_uuid(id);
    file->first_own_line = json_count(meta, "subagent_history_start_ordinal");
    file->continues_from = json_count(meta, "history_base.end_ordinal_exclusive");
    if (!file->title) file->title = json_string(arena, meta, "agent_nickname");
  } else if (parent && same_id(id, file->root)) {
    Ancestor *ancestor = ARENA_NEW(arena, Ancestor, id, parent, relation, NULL);
    APPEND(file->ancestors, file->last_ancestor, ancestor);
    file->root = parent;
  }
}

static void add_entry(Arena *arena, CodexFile *file, CodexEntry value) {
  CodexEntry *entry = arena_clone(arena, &value, sizeof value);
  APPEND(file->entries, file->last_entry, entry);
}

/* An item that is not a message is stored whole, as the Responses API has it. */
static const char *read_item(Arena *arena, CodexFile *file, const Json *item, sqlite3_int64 time) {
  static const char known[] =
      "message|agent_message|reasoning|web_search_call|image_generation_call|compaction|"
      "tool_search_call|tool_search_output|local_shell_call";
  static const char injected[] =
      "<environment_context>*|<user_instructions>*|# AGENTS.md*|<turn_aborted>*|<skill>*|"
      "<user_shell_command>*|<subagent_notification>*|<user_action>*";
  const Json *type = json_get(item, "type"), *role = json_get(item, "role");
  const Json *content = json_get(item, "content");
  if (json_is(type, "ghost_snapshot")) return NULL;
  if (!json_is(type, known) && !json_get(item, "call_id")) return unknown_record(arena, item);
  Message *message = ARENA_NEW(arena, Message, {.id = id_read(arena, item, "id"), time},
                               "assistant", BY_AGENT, .ordinal = file->ordinal);
  if (!message) return NULL;

  CodexEntry entry = {ENTRY_ITEM, time, .message = message};
  if (json_is(type, "agent_message")) {
    message->role = "user";
    message->content = content_read_words(arena, content);
    entry.confirmed = true;
  } else if (!json_is(type, "message")) {
    message->content = content_read(arena, item);
    if (content_is_result(&message->content)) message->role = "tool", message->author = BY_NOBODY;
  } else if (json_is(role, "assistant")) {
    message->content = content_read(arena, content);
  } else {
    message->role = json_is(role, "user|system") ? json_text(arena, role).start : "developer";
    message->author = BY_CLIENT;
    message->content = content_read_words(arena, content);
    if (json_is(role, "user") && !json_is(block_text(content, false), injected))
      entry.words = json_text(arena, block_text(content, true)).start;
  }
  if (!message->claim.id)
    entry.hash = hash_text(hash_text(0, text_of(message->role)), message->content.text);
  add_entry(arena, file, entry);
  return NULL;
}

/* The members of Codex's usage, by TokenKind. */
static const char *const CODEX_COUNTS[] = {"input_tokens", "output_tokens", "cached_input_tokens",
                                           "cache_write_input_tokens"};

static sqlite3_uint64 hash_of_usage(const Json *usage) {
  sqlite3_uint64 hash = 0;
  for (int kind = TOKENS_INPUT; kind <= TOKENS_CACHE_READ; kind++)
    hash = hash_number(hash, (sqlite3_uint64)json_count(usage, CODEX_COUNTS[kind]));
  return hash;
}

/* Codex's input count includes cached tokens and behalf_usage's does not, so we subtract them. */
static Response *read_usage(Arena *arena, const Json *usage, const char *model) {
  Response *response = response_new(arena, model);
  for (int kind = TOKENS_INPUT; response && kind <= TOKENS_CACHE_WRITE; kind++) {
    sqlite3_int64 count = response->tokens[kind] = json_count(usage, CODEX_COUNTS[kind]);
    sqlite3_int64 *input = &response->tokens[TOKENS_INPUT];
    if (kind >= TOKENS_CACHE_READ && count > 0 && *input > 0)
      *input -= count < *input ? count : *input;
  }
  return response;
}

/* Codex sends most counts twice, and sends estimates of the context's size in the same form. So a
 * count is a response only if the running total changed and it has input or output of its own. */
static void read_count(Arena *arena, CodexFile *file, const Json *info, sqlite3_int64 time) {
  const Json *last = json_get(info, "last_token_usage"),
             *total = json_get(info, "total_token_usage");
  if (!json_is_object(info)) return;
  sqlite3_uint64 before = file->last_total;
  file->last_total = hash_of_usage(json_is_object(total) ? total : last);
  bool spent = json_count(last, "input_tokens") > 0 || json_count(last, "output_tokens") > 0;
  if (file->last_total == before || !spent || file->ordinal < file->first_own_line) return;
  sqlite3_uint64 hash = hash_of_usage(last);
  add_entry(arena, file,
            (CodexEntry){ENTRY_COUNT, time, .usage = read_usage(arena, last, file->model),
                         .hash = hash_number(file->last_total, hash), file->last_total == hash});
}

/* Reads the events that mark turns, prompts and titles. The rest repeat items, or are for show. */
static void read_event(Arena *arena, CodexFile *file, const Json *event, sqlite3_int64 time) {
  const Json *type = json_get(event, "type");
  CodexEntry entry = {.kind = ENTRY_TYPED, .time = time};
  if (json_is(type, "task_started|turn_started")) {
    entry = (CodexEntry){ENTRY_START, time, .id = id_read(arena, event, "turn_id")};
  } else if (json_is(type, "task_complete|turn_complete")) {
    bool failed = json_is_object(json_get(event, "error"));
    entry = (CodexEntry){ENTRY_END, time, .outcome = failed ? "failed" : "completed"};
  } else if (json_is(type, "turn_aborted")) {
    entry = (CodexEntry){ENTRY_END, time, .outcome = "interrupted"};
  } else if (json_is(type, "thread_rolled_back")) {
    entry = (CodexEntry){ENTRY_ROLLBACK, time, .turns = json_count(event, "num_turns")};
  } else if (json_is(type, "user_message")) {
    entry.words = json_text(arena, json_get(event, "message")).start;
  } else if (json_is(type, "item_completed") && json_says(event, "item.type", "UserMessage")) {
    entry.words = json_text(arena, block_text(json_get(event, "item.content"), true)).start;
  } else {
    if (json_says(event, "thread_name", "*"))
      file->title = json_string(arena, event, "thread_name");
    return;
  }
  file->marks_typed |= entry.kind == ENTRY_TYPED;
  add_entry(arena, file, entry);
}

/* The index of titles is often read before the threads that it names. */
static void read_thread_name(Arena *arena, const Json *line) {
  const char *id = id_read(arena, line, "id"), *title = json_string(arena, line, "thread_name");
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
  sqlite3_int64 time = time_of_record(transcript, line, "timestamp");
  file->ordinal = json_count(line, "ordinal");
  if (file->ordinal < 0) file->ordinal = file->lines;
  bool is_own = file->ordinal >= file->first_own_line;
  file->lines++;

  if (json_is(type, "session_meta") || is_bare_header(line)) {
    read_meta(arena, file, payload ? payload : line, time);
  } else if (!payload && is_thread_name(line)) {
    read_thread_name(arena, line);
  } else if (!payload) {
    return json_get(line, "record_type") ? NULL : read_item(arena, file, line, time);
  } else if (!json_is(type, ENVELOPE_TYPES)) {
    return unknown_record(arena, line);
  } else if (json_is(type, "turn_context")) {
    if (json_get(payload, "model")) file->model = id_read(arena, payload, "model");
  } else if (json_says(payload, "type", "token_count")) {
    usage_check(transcript, json_get(payload, "info.last_token_usage"));
    read_count(arena, file, json_get(payload, "info"), time);
  } else if (is_own && json_is(type, "event_msg")) {
    read_event(arena, file, payload, time);
  } else if (is_own && json_is(type, "response_item")) {
    return read_item(arena, file, payload, time);
  } else if (is_own && json_is(type, "token_usage_record")) {
    const Json *usage = json_get(payload, "usage");
    usage_check(transcript, usage);
    const char *model = json_get(payload, "model") ? id_read(arena, payload, "model") : file->model;
    add_entry(arena, file,
              (CodexEntry){ENTRY_REPORT, time, id_read(arena, payload, "response_id"),
                           .usage = read_usage(arena, usage, model), hash_of_usage(usage)});
  }
  return NULL;
}

const Format *codex_format(void) {
  static const Format format = {"codex",         "Codex",      recognizes_codex,  sizeof(CodexFile),
                                read_codex_line, codex_finish, codex_named_parent};
  return &format;
}
