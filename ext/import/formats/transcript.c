#include "import/formats/transcript.h"

void notice_add(Transcript *transcript, sqlite3_int64 line, const char *text) {
  if (!text) return;
  transcript->notices++;
  query_run(transcript->arena.call, SQL(note_skipped), "kik", transcript->path, line, text);
}

void usage_check(Transcript *transcript, const Json *usage) {
  for (const Json *name = usage; usage && name + 1 < usage + usage->span; name++) {
    if (!json_is(name, "*_tokens") || json_is_null(name + 1) || json_count(name + 1, "") >= 0)
      continue;
    notice_add(transcript, transcript->line, "has a token count in no known form; it is left out");
    return;
  }
}

sqlite3_int64 time_of_record(Transcript *transcript, const Json *record, const char *path) {
  static const char unknown[] =
      "has a time in no known form; that of the message before, or of the import, is used";
  const Json *value = json_get(record, path);
  sqlite3_int64 time = time_read(&transcript->arena, value);
  if (!time && value && !json_is_null(value)) notice_add(transcript, transcript->line, unknown);
  return time;
}

Session *session_add(Transcript *transcript, const char *id) {
  Session *session = ARENA_NEW(&transcript->arena, Session, .id = id);
  APPEND(transcript->sessions, transcript->last_session, session);
  return session;
}

bool session_descend(Session *session, const char *parent, const char *relation, bool copied) {
  if (!parent || same_id(parent, session->id)) return false;
  session->parent = parent;
  session->relation = relation;
  session->says_copied = copied;
  return true;
}

void branch_append(Branch *branch, Message *message) {
  Session *session = branch->session;
  if (!message) return;
  if (!message->claim.time)
    message->claim.time = branch->tip ? branch->tip->claim.time : session->time;
  if (!session->time) session->time = message->claim.time;
  message->after = branch->tip;
  message->turn = branch->turn;
  APPEND(session->messages, session->last_message, message);
  session->tip = branch->tip = message;

  Turn *turn = branch->turn;
  if (!turn || message->author == BY_CLIENT) return;
  turn->answered =
      strcmp(message->role, "assistant") == 0 && !content_awaits_result(&message->content);
  if (message->claim.time > turn->end_time) turn->end_time = message->claim.time;
}

Turn *branch_start_turn(Transcript *transcript, Branch *branch, const char *id,
                        sqlite3_int64 time) {
  Session *session = branch->session;
  if (!time) time = branch->tip ? branch->tip->claim.time : session->time;
  Turn *turn = ARENA_NEW(&transcript->arena, Turn, .claim = {id, time, .ambiguous = true},
                         .after = branch->tip, .end_time = time);
  APPEND(session->turns, session->last_turn, turn);
  return branch->turn = turn;
}

Turn *branch_prompt(Transcript *transcript, Branch *branch, const char *id, Message *prompt) {
  Turn *turn = prompt ? branch_start_turn(transcript, branch, id, prompt->claim.time) : NULL;
  if (!turn) return NULL;
  turn->prompt = prompt;
  branch_append(branch, prompt);
  return turn;
}

void turn_derive(Turn *turn, Turn *parent) {
  if (!turn || !parent) return;
  bool same = turn->prompt && parent->prompt &&
              text_equal(turn->prompt->content.text, parent->prompt->content.text);
  turn->parent = parent;
  turn->relation = same ? "retry" : "edit";
}

Response *response_new(Arena *arena, const char *model) {
  return ARENA_NEW(arena, Response, .model = model, NO_COUNTS);
}

void response_add(Session *session, Response *response, const char *id, sqlite3_int64 time) {
  if (!response) return;
  response->claim = (Claim){.id = id, .time = time ? time : session->time};
  APPEND(session->responses, session->last_response, response);
}

static void raise_counts(Response *response, const Json *usage) {
  static const char *const paths[TOKEN_KINDS] = {
      "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens",
      "cache_creation.ephemeral_1h_input_tokens"};
  for (int kind = 0; response && kind < TOKEN_KINDS; kind++) {
    sqlite3_int64 count = json_count(usage, paths[kind]);
    if (count > response->tokens[kind]) response->tokens[kind] = count;
  }
}

void response_raise(Arena *arena, Response *response, const Json *usage) {
  raise_counts(response, usage);
  const Json *iterations = json_get(usage, "iterations");
  for (const Json *call = NULL; response && (call = json_element(iterations, call));) {
    if (!json_says(call, "type", "advisor_message|compaction")) continue;
    if (!response->inner) response->inner = response_new(arena, id_read(arena, call, "model"));
    raise_counts(response = response->inner, call);
  }
}

static sqlite3_int64 whole_input(const Response *response) {
  sqlite3_int64 sum = 0;
  for (int kind = TOKENS_INPUT; kind <= TOKENS_CACHE_WRITE; kind++) {
    if (kind != TOKENS_OUTPUT && response->tokens[kind] > 0) sum += response->tokens[kind];
  }
  return sum;
}

bool inputs_differ(const Response *a, const Response *b) {
  return whole_input(a) && whole_input(b) && whole_input(a) != whole_input(b);
}
