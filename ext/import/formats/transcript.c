#include "import/formats/transcript.h"

#include "import/formats/fields.h"

void notice_add(Transcript *transcript, sqlite3_int64 line, const char *text) {
  Notice *notice = arena_alloc(&transcript->arena, sizeof *notice);
  if (!notice) return;
  *notice = (Notice){line, text, transcript->notices};
  transcript->notices = notice;
}

sqlite3_int64 time_of_record(Transcript *transcript, const Json *value) {
  sqlite3_int64 time = time_read(&transcript->arena, value);
  if (!time && value && !json_is_null(value)) {
    notice_add(
        transcript, transcript->line,
        "has a time in no known form; that of the message before, or of the import, is used");
  }
  return time;
}

Session *session_add(Transcript *transcript, const char *id) {
  Session *session = arena_alloc(&transcript->arena, sizeof *session);
  if (!session) return NULL;
  session->id = id;
  *(transcript->sessions ? &transcript->last_session->next : &transcript->sessions) = session;
  return transcript->last_session = session;
}

Message *message_new(Transcript *transcript, const char *role, Author author, sqlite3_int64 time) {
  Message *message = arena_alloc(&transcript->arena, sizeof *message);
  if (message) *message = (Message){.claim.time = time, .role = role, .author = author};
  return message;
}

void branch_append(Branch *branch, Message *message) {
  Session *session = branch->session;
  if (!message) return;
  if (!message->claim.time) {
    message->claim.time = branch->tip ? branch->tip->claim.time : session->time;
  }
  if (!session->time) session->time = message->claim.time;
  message->after = branch->tip;
  message->turn = branch->turn;
  *(session->messages ? &session->last_message->next : &session->messages) = message;
  session->last_message = session->tip = branch->tip = message;

  Turn *turn = branch->turn;
  if (!turn || message->author == BY_CLIENT) return;
  turn->answered =
      strcmp(message->role, "assistant") == 0 && !content_awaits_result(&message->content);
  if (message->claim.time > turn->end_time) turn->end_time = message->claim.time;
}

Turn *branch_start_turn(Transcript *transcript, Branch *branch, const char *id,
                        sqlite3_int64 time) {
  Session *session = branch->session;
  Turn *turn = arena_alloc(&transcript->arena, sizeof *turn);
  if (!turn) return NULL;
  if (!time) time = branch->tip ? branch->tip->claim.time : session->time;
  *turn = (Turn){.claim = {id, time, .ambiguous = true}, .after = branch->tip, .end_time = time};
  *(session->turns ? &session->last_turn->next : &session->turns) = turn;
  return session->last_turn = branch->turn = turn;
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

const char *turn_outcome(const Session *session, const Turn *turn) {
  if (turn->outcome) return turn->outcome;
  if (turn->answered) return "completed";
  return turn == session->last_turn ? NULL : "interrupted";
}

Response *response_add(Transcript *transcript, Session *session, const char *id,
                       sqlite3_int64 time) {
  Response *response = arena_alloc(&transcript->arena, sizeof *response);
  if (!response) return NULL;
  *response = (Response){.claim = {.id = id, .time = time ? time : session->time},
                         .tokens = {-1, -1, -1, -1, -1}};
  *(session->responses ? &session->last_response->next : &session->responses) = response;
  return session->last_response = response;
}

void usage_raise(sqlite3_int64 tokens[TOKEN_KINDS], const Json *usage) {
  static const char *const names[] = {[TOKENS_INPUT] = "input_tokens",
                                      [TOKENS_OUTPUT] = "output_tokens",
                                      [TOKENS_CACHE_READ] = "cache_read_input_tokens",
                                      [TOKENS_CACHE_WRITE] = "cache_creation_input_tokens",
                                      [TOKENS_CACHE_WRITE_1H] = "ephemeral_1h_input_tokens"};
  for (int kind = 0; kind < TOKEN_KINDS; kind++) {
    const Json *counts = kind == TOKENS_CACHE_WRITE_1H ? json_get(usage, "cache_creation") : usage;
    sqlite3_int64 count = json_count(json_get(counts, names[kind]));
    if (count > tokens[kind]) tokens[kind] = count;
  }
}

static sqlite3_uint64 whole_input(const sqlite3_int64 tokens[TOKEN_KINDS]) {
  static const TokenKind kinds[] = {TOKENS_INPUT, TOKENS_CACHE_READ, TOKENS_CACHE_WRITE};
  sqlite3_uint64 sum = 0;
  for (size_t i = 0; i < COUNT(kinds); i++) {
    if (tokens[kinds[i]] > 0) sum += (sqlite3_uint64)tokens[kinds[i]];
  }
  return sum;
}

bool inputs_differ(const sqlite3_int64 a[TOKEN_KINDS], const sqlite3_int64 b[TOKEN_KINDS]) {
  return whole_input(a) && whole_input(b) && whole_input(a) != whole_input(b);
}

void parts_raise(Arena *arena, Response **parts, const Json *usage) {
  static const char *const uncounted[] = {"advisor_message", "compaction", NULL};
  const Json *iterations = json_get(usage, "iterations");
  for (const Json *call = NULL; (call = json_element(iterations, call));) {
    if (!json_is_any(json_get(call, "type"), uncounted)) continue;
    if (!*parts) {
      if (!(*parts = arena_alloc(arena, sizeof **parts))) return;
      for (int kind = 0; kind < TOKEN_KINDS; kind++) (*parts)->tokens[kind] = -1;
      (*parts)->model = id_read(arena, json_get(call, "model"));
    }
    usage_raise((*parts)->tokens, call);
    parts = &(*parts)->inner;
  }
}

void session_add_parts(Session *session) {
  for (Response *whole = session->responses; whole; whole = whole->next) {
    for (Response *part = whole->whole ? NULL : whole->inner; part; part = part->inner) {
      part->claim = (Claim){.time = whole->claim.time, .ambiguous = true};
      part->whole = whole;
      part->turn = whole->message ? whole->message->turn : whole->turn;
      if (!part->model) part->model = whole->model;
      session->last_response = session->last_response->next = part;
    }
  }
}
