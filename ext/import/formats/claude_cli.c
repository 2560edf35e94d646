/* The audit files of shellicar's claude-cli are JSON Lines: a line for each API response, and in
 * later layouts a user line before it. The earliest layout is the Agent SDK's stream, which has a
 * "session_id" and a "type" on each line, and wraps the "message". Layouts can mix in a file.
 *
 *   {"timestamp":"...","id":"m1","role":"assistant","queryId":"q1","content":[...],"usage":{...}}
 */
#include "import/formats/format.h"

typedef struct AuditEntry {
  Message *message;
  Response *response;
  Piece *pieces;
  struct AuditEntry *next;
} AuditEntry;

typedef struct AuditFile {
  Branch branch;
  Map entries, turns;
  AuditEntry *streamed;
  const char *last_id;
} AuditFile;

static const char *const speakers[] = {"user", "assistant", NULL};

static bool is_streamed(const Json *line) {
  return json_get(line, "session_id") && json_get(line, "type");
}

static bool recognizes_claude_cli(const Json *line) {
  const Json *type = json_get(line, "type");
  if (!json_get(line, "timestamp")) return false;
  if (is_streamed(line)) {
    return json_is_any(type, speakers) && json_get(json_get(line, "message"), "content") &&
           !json_get(line, "parentUuid");
  }
  if (type && !json_is(type, "message")) return false;
  return json_get(line, "content") &&
         (json_get(line, "usage") || (!type && json_is(json_get(line, "role"), "user")));
}

/* Starts the session, whose id is the file's name. A BLOB with no name uses its first line. */
static bool begin(Transcript *transcript, AuditFile *file, const Json *line) {
  Arena *arena = &transcript->arena;
  const char *id = transcript->stem;
  if (!id) id = id_read(arena, json_get(line, "session_id"));
  if (!id) id = id_of_hash(arena, hash_text(0, json_source(line)));
  file->last_id = id;
  file->branch.session = session_add(transcript, id);
  return file->branch.session;
}

/* claude-cli calls a turn a query. In layouts without a `queryId`, each prompt starts a turn. */
static void place_audit_line(Transcript *transcript, AuditFile *file, Message *message,
                             const char *query) {
  Branch *branch = &file->branch;
  bool is_prompt = message->author == BY_PERSON;
  if (query || (is_prompt && !content_is_result(&message->content))) {
    const char *id = query ? query : message->claim.id;
    branch->turn = map_get(&file->turns, id);
    if (!branch->turn) branch_start_turn(transcript, branch, id, message->claim.time);
    map_put(&transcript->arena, &file->turns, id, branch->turn);
  }
  if (is_prompt && branch->turn && !branch->turn->prompt) branch->turn->prompt = message;
  branch_append(branch, message);
}

static AuditEntry *add_audit_entry(Transcript *transcript, AuditFile *file, const char *id,
                                   bool is_user, const Json *line) {
  Arena *arena = &transcript->arena;
  AuditEntry *entry = arena_alloc(arena, sizeof *entry);
  sqlite3_int64 time = time_of_record(transcript, json_get(line, "timestamp"));
  Message *message = message_new(transcript, is_user ? "user" : "assistant", BY_AGENT, time);
  if (!entry || !message) return NULL;
  message->claim.id = id;
  entry->message = message;
  if (!is_user) entry->response = response_add(transcript, file->branch.session, id, time);
  if (entry->response) entry->response->message = message;
  map_put(arena, &file->entries, id, entry);
  return entry;
}

/* The SDK's stream has a line for each block. In other layouts the latest line has them all. */
static void set_content(Arena *arena, AuditFile *file, AuditEntry *entry, const Json *content,
                        bool streamed) {
  Message *message = entry->message;
  if (!entry->response) {
    message->content = content_read_words(arena, content);
    bool only_results = content_is_result(&message->content) && !first_text(content);
    message->author = only_results ? BY_NOBODY : BY_PERSON;
    return;
  }
  message->content = content_read(arena, content);
  Piece *piece = streamed ? arena_alloc(arena, sizeof *piece) : NULL;
  if (!piece) return;
  if (!entry->pieces) {
    entry->next = file->streamed;
    file->streamed = entry;
  }
  piece->content = message->content;
  pieces_add(&entry->pieces, piece);
}

/* Whether a line with the entry's id is another response, as behind a gateway that repeats one id.
 */
static bool is_other_response(const AuditFile *file, const AuditEntry *entry, const Json *usage,
                              bool streamed) {
  bool went_on = file->branch.tip != entry->message;
  sqlite3_int64 tokens[TOKEN_KINDS] = {0};
  usage_raise(tokens, usage);
  bool other_input = inputs_differ(entry->response->tokens, tokens);
  if (!streamed) return other_input || went_on;
  return went_on && (other_input || file->branch.turn != entry->message->turn);
}

static const char *read_audit_line(Transcript *transcript, void *state, const Json *line) {
  AuditFile *file = state;
  Arena *arena = &transcript->arena;
  bool streamed = is_streamed(line);
  const Json *api = streamed ? json_get(line, "message") : line;
  const Json *role = json_get(line, streamed ? "type" : "role"),
             *content = json_get(api, "content");
  if (streamed && !json_is_any(role, speakers)) return NULL; /* the stream's own bookkeeping */
  if (!content || (role && !json_is_any(role, speakers)))
    return record_matters(line) ? "is no user or assistant message" : NULL;
  if (!file->branch.session && !begin(transcript, file, line)) return NULL;

  /* claude-cli's migrations insert lines, so a missing id is derived from the previous id. */
  const char *id = id_read(arena, json_get(api, "id"));
  if (!id) id = id_read(arena, json_get(line, "uuid"));
  bool is_derived = !id, is_user = json_is(role, "user");
  if (!id) id = id_of_hash(arena, hash_text(0, text_of(file->last_id)));
  const char *given_id = id, *mark = is_user ? NULL : id_read(arena, json_get(line, "timestamp"));

  AuditEntry *entry = map_get(&file->entries, id);
  if (entry && is_user != !entry->response) return "has the id of a message with another role";
  if (entry && mark && is_other_response(file, entry, json_get(api, "usage"), streamed) &&
      (!entry->message->mark || strcmp(mark, entry->message->mark) != 0)) {
    id = id_within(arena, id, mark);
    entry = map_get(&file->entries, id);
  }
  file->last_id = entry ? entry->message->claim.id : id;
  bool is_new = !entry;
  if (is_new) entry = add_audit_entry(transcript, file, id, is_user, line);
  if (!entry) return NULL;
  if (is_new) {
    entry->message->claim.ambiguous = is_derived;
    entry->message->mark = mark;
    if (id != given_id) entry->message->provider_id = given_id;
    map_put(arena, &file->entries, given_id, entry);
  }
  set_content(arena, file, entry, content, streamed);
  if (json_is_string(json_get(line, "parent_tool_use_id")) && entry->message->author == BY_PERSON) {
    entry->message->author = BY_AGENT;
  }
  if (is_new)
    place_audit_line(transcript, file, entry->message, id_read(arena, json_get(line, "queryId")));
  if (entry->response) {
    const char *cost = json_number(arena, json_get(line, "costUsd"));
    entry->response->model = id_read(arena, json_get(api, "model"));
    if (cost) entry->response->cost = cost;
    usage_raise(entry->response->tokens, json_get(api, "usage"));
    parts_raise(arena, &entry->response->inner, json_get(api, "usage"));
  }
  return NULL;
}

static void finish_audit(Transcript *transcript, void *state) {
  for (AuditEntry *entry = ((AuditFile *)state)->streamed; entry; entry = entry->next) {
    entry->message->content = pieces_join(&transcript->arena, entry->pieces);
  }
}

const Format *claude_cli_format(void) {
  static const Format format = {.name = "claude-cli",
                                .agent = "claude-cli",
                                .recognizes = recognizes_claude_cli,
                                .state_size = sizeof(AuditFile),
                                .read = read_audit_line,
                                .finish = finish_audit};
  return &format;
}
