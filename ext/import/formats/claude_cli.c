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
  AuditEntry *latest;
  const char *last_id;
} AuditFile;

static bool is_streamed(const Json *line) {
  return json_get(line, "session_id") && json_get(line, "type");
}

static bool recognizes_claude_cli(const Json *line) {
  const Json *type = json_get(line, "type");
  if (!json_get(line, "timestamp")) return false;
  if (is_streamed(line)) {
    return json_is(type, "user|assistant") && json_get(line, "message.content") &&
           !json_get(line, "parentUuid");
  }
  return (!type || json_is(type, "message")) && json_get(line, "content") &&
         (json_get(line, "usage") || (!type && json_says(line, "role", "user")));
}

/* Starts the session, whose id is the file's name. A BLOB with no name uses its first line. */
static Session *begin(Transcript *transcript, AuditFile *file, const Json *line) {
  const char *id = transcript->stem;
  if (!id) id = id_read(&transcript->arena, line, "session_id");
  if (!id) id = id_of_hash(&transcript->arena, hash_text(0, json_source(line)));
  file->last_id = id;
  return file->branch.session = session_add(transcript, id);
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

static AuditEntry *add_audit_entry(Arena *arena, AuditFile *file, Message *message,
                                   Response *response) {
  AuditEntry *entry = ARENA_NEW(arena, AuditEntry, message, response, .next = file->latest);
  if (!entry) return NULL;
  response_add(file->branch.session, response, message->claim.id, message->claim.time);
  if (response) response->message = message;
  map_put(arena, &file->entries, message->claim.id, entry);
  map_put(arena, &file->entries, message->provider_id, entry);
  return file->latest = entry;
}

/* The SDK's stream has a line for each block. In other layouts the latest line has them all. */
static void set_content(Arena *arena, AuditEntry *entry, const Json *line, const Json *content) {
  Message *message = entry->message;
  if (!entry->response) {
    message->content = content_read_words(arena, content);
    message->author = json_says(line, "parent_tool_use_id", "*") ? BY_AGENT : BY_PERSON;
    if (content_is_result(&message->content) && !block_text(content, false))
      message->author = BY_NOBODY;
    return;
  }
  message->content = content_read(arena, content);
  Piece *piece = is_streamed(line) ? ARENA_NEW(arena, Piece, .content = message->content) : NULL;
  if (piece) pieces_add(&entry->pieces, piece);
}

/* Whether a line with the entry's id is another response, as when a gateway repeats one id. */
static bool is_other_response(const AuditFile *file, const AuditEntry *entry, const Response *ours,
                              bool streamed) {
  bool went_on = file->branch.tip != entry->message;
  bool other_input = inputs_differ(entry->response, ours);
  if (!streamed) return other_input || went_on;
  return went_on && (other_input || file->branch.turn != entry->message->turn);
}

static const char *read_audit_line(Transcript *transcript, void *state, const Json *line) {
  AuditFile *file = state;
  Arena *arena = &transcript->arena;
  bool streamed = is_streamed(line);
  const Json *api = json_get(line, streamed ? "message" : ""), *content = json_get(api, "content");
  const Json *role = json_get(line, streamed ? "type" : "role");
  bool is_other_role = role && !json_is(role, "user|assistant"), is_user = json_is(role, "user");
  if (streamed && is_other_role) return NULL; /* the stream's own bookkeeping */
  if (!content || is_other_role)
    return record_matters(line) ? "is no user or assistant message" : NULL;
  if (!file->branch.session && !begin(transcript, file, line)) return NULL;

  /* claude-cli's migrations insert lines, so a missing id is derived from the previous id. */
  Claim claim = {.id = id_read(arena, api, "id")};
  if (!claim.id) claim.id = id_read(arena, line, "uuid");
  claim.ambiguous = !claim.id;
  if (!claim.id) claim.id = id_of_hash(arena, hash_text(0, text_of(file->last_id)));
  const char *given_id = NULL, *mark = is_user ? NULL : id_read(arena, line, "timestamp");
  Response *response = is_user ? NULL : response_new(arena, NULL);
  response_raise(arena, response, json_get(api, "usage"));
  usage_check(transcript, json_get(api, "usage"));

  AuditEntry *entry = map_get(&file->entries, claim.id);
  if (entry && is_user != !entry->response) return "has the id of a message with another role";
  if (entry && response && mark && !same_id(mark, entry->message->mark) &&
      is_other_response(file, entry, response, streamed)) {
    given_id = claim.id;
    claim.id = id_within(arena, given_id, mark);
    entry = map_get(&file->entries, claim.id);
  }
  bool is_new = !entry;
  if (is_new) {
    claim.time = time_of_record(transcript, line, "timestamp");
    Message *message = ARENA_NEW(arena, Message, claim, is_user ? "user" : "assistant", BY_AGENT,
                                 .mark = mark, .provider_id = given_id);
    if (!message || !(entry = add_audit_entry(arena, file, message, response))) return NULL;
  }
  file->last_id = entry->message->claim.id;
  set_content(arena, entry, line, content);
  if (is_new) place_audit_line(transcript, file, entry->message, id_read(arena, line, "queryId"));
  if (!entry->response) return NULL;
  const Json *cost = json_get(line, "costUsd");
  if (json_is_unsigned(cost)) entry->response->cost = json_copy(arena, cost);
  entry->response->model = id_read(arena, api, "model");
  response_raise(arena, entry->response, json_get(api, "usage"));
  return NULL;
}

static void finish_audit(Transcript *transcript, void *state) {
  for (AuditEntry *entry = ((AuditFile *)state)->latest; entry; entry = entry->next) {
    if (entry->pieces) entry->message->content = pieces_join(&transcript->arena, entry->pieces);
  }
}

const Format *claude_cli_format(void) {
  static const Format format = {"claude-cli",      "claude-cli",    recognizes_claude_cli,
                                sizeof(AuditFile), read_audit_line, .finish = finish_audit};
  return &format;
}
