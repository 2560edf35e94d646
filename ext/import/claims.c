#include "import/claims.h"

#include "import/formats/fields.h"

/* The first three columns of message_claimed, turn_claimed and response_claimed. */
enum { STORED_SESSION, STORED_TIME, STORED_BASIS };

/* The further columns of message_claimed. */
enum { SEQ = STORED_BASIS + 1, POSITION, ROLE, IS_TEXT, CONTENT, AS_IMPORTED };

typedef struct Resolver {
  Arena *arena;
  Call *call;
  Session *session;
  const char *id_in_file;
  Map by_session;
  Owner *owners; /* the most recently found comes first */
} Resolver;

static const char *column_text(Resolver *resolver, sqlite3_stmt *row, int column) {
  const char *text = query_peek(resolver->call, row, column).start;
  return text ? text : "";
}

static Owner *owner_named(Resolver *resolver, const char *session) {
  enum { IS_ANCESTOR, IS_DESCENDANT, MAY_SHARE, MOVABLE, PARENT_ORDER, HAS_SPAWN };
  Owner *owner = map_get(&resolver->by_session, session);
  if (owner || !(owner = arena_alloc(resolver->arena, sizeof *owner))) return owner;
  owner->session = arena_copy(resolver->arena, text_of(session)).start;
  owner->next = resolver->owners;
  resolver->owners = owner;
  map_put(resolver->arena, &resolver->by_session, owner->session, owner);
  if (strcmp(session, resolver->session->id) == 0) return owner;

  owner->ownership = SHARED;
  sqlite3_stmt *relationship =
      query(resolver->call, SQL(relationship), "kk", resolver->session->id, owner->session);
  if (!query_row(resolver->call, relationship)) return NULL;
  owner->is_ancestor = sqlite3_column_int(relationship, IS_ANCESTOR);
  owner->is_descendant = sqlite3_column_int(relationship, IS_DESCENDANT);
  owner->related = owner->is_ancestor || owner->is_descendant ||
                   (resolver->session->says_copied && sqlite3_column_int(relationship, MAY_SHARE));
  owner->movable = sqlite3_column_int(relationship, MOVABLE);
  owner->parent_order = sqlite3_column_int(relationship, PARENT_ORDER);
  owner->has_spawn = sqlite3_column_int(relationship, HAS_SPAWN);
  return owner;
}

/* Returns whether the stored row with this id can be this message. It cannot if the role differs,
 * or if another session has different typed text for this message or for one that it follows. */
static bool compare_message(Resolver *resolver, Message *message, sqlite3_stmt *row) {
  Text stored = {column_text(resolver, row, CONTENT), 0};
  stored.length = (size_t)sqlite3_column_bytes(row, CONTENT);
  bool as_imported = sqlite3_column_int(row, AS_IMPORTED);
  message->seq = sqlite3_column_int64(row, SEQ);
  message->position = sqlite3_column_int64(row, POSITION);
  message->has_grown = as_imported && message->content.text.length > stored.length;
  message->differs = as_imported && !text_equal(message->content.text, stored);
  if (!call_ok(resolver->call) || strcmp(column_text(resolver, row, ROLE), message->role) != 0)
    return false;
  if (claim_is(&message->claim, OWN)) return true;

  bool other_words = message->author == BY_PERSON && message->differs &&
                     !message->content.is_json && sqlite3_column_int(row, IS_TEXT);
  message->id_collides |= other_words;
  return !message->id_collides;
}

/* Whether the stored row is what the claim means, and not a coincidence. An ambiguous id matches
 * only in a related session, and only within their common history. To tell that, we look at
 * `basis`: the message before a claimed message, or the prompt of a claimed turn. */
static bool is_true_match(const Claim *claim, const Message *basis, sqlite3_stmt *row) {
  if (claim_is(claim, OWN) || !claim->ambiguous) return true;
  const char *stored_basis = (const char *)sqlite3_column_text(row, STORED_BASIS);
  return claim->owner->related && (!basis || !stored_basis || claim_is(&basis->claim, SHARED) ||
                                   strcmp(stored_basis, basis->claim.id) == 0);
}

/* A gateway may give every response one id, so another session's response with this id needs more
 * to be the same: it follows the same message, or else two of its content, time and family agree.
 * One copy may have only the first blocks of the other. */
static bool is_same_response(Resolver *resolver, const Message *message, sqlite3_stmt *row) {
  const Owner *owner = message->claim.owner;
  const char *basis = message->after ? message->after->claim.id : "";
  const char *stored_basis = column_text(resolver, row, STORED_BASIS);
  if (owner->ownership == OWN || (*basis && strcmp(basis, stored_basis) == 0)) return true;
  Text ours = message->content.text, stored = query_peek(resolver->call, row, CONTENT);
  size_t common = ours.length < stored.length ? ours.length : stored.length;
  bool agrees = !message->differs || (message->content.is_json && common > 0 &&
                                      memcmp(ours.start, stored.start, common - 1) == 0);
  bool same_time = message->claim.time == sqlite3_column_int64(row, STORED_TIME);
  bool related = (owner->related && !(owner->has_spawn && *basis && *stored_basis)) ||
                 strcmp(owner->session, resolver->id_in_file) == 0;
  return agrees + same_time + related >= 2;
}

static void note_match(const Claim *claim, sqlite3_int64 stored_time) {
  Owner *owner = claim->owner;
  owner->related = true;
  if (owner->first) return;
  owner->first = claim;
  owner->first_time = stored_time;
}

/* For one kind of row, the template that finds it by id, and the templates that change its id. */
typedef struct RowKind {
  Sql lookup, renames[6];
} RowKind;

static const RowKind MESSAGES = {SQL(message_claimed),
                                 {SQL(rename_message), SQL(rename_message_in_turns),
                                  SQL(rename_tip), SQL(rename_message_in_requests), NULL}};
static const RowKind TURNS = {
    SQL(turn_claimed),
    {SQL(rename_turn), SQL(rename_turn_in_feed), SQL(rename_turn_in_requests),
     SQL(rename_turn_in_sessions), SQL(rename_turn_in_spawns), NULL}};
static const RowKind RESPONSES = {SQL(response_claimed), {SQL(rename_response), NULL}};

/* Frees an id that another session has by coincidence, by renaming that session's row. Declines
 * unless the current session sorts first, the owner may change, and nothing inherits from it. */
static bool rename_stored(Resolver *resolver, const RowKind *kind, Claim *claim) {
  const Owner *owner = claim->owner;
  if (!owner->movable || strcmp(resolver->session->id, owner->session) >= 0) return false;
  const char *new_id = id_within(resolver->arena, owner->session, claim->id);
  if (query_int(resolver->call, SQL(has_inheritors), "k", owner->session) ||
      query_text(resolver->call, kind->lookup, "k", new_id)) {
    return false;
  }
  for (const Sql *rename = kind->renames; *rename; rename++) {
    query_run(resolver->call, *rename, "kkk", owner->session, claim->id, new_id);
  }
  claim->owner = NULL;
  return true;
}

/* Sets the claim's owner. If the id belongs to a different row, we rename that row if we may.
 * Otherwise we prefix the claim's id with the current session's, and look the new id up. */
static void find_owner(Resolver *resolver, const RowKind *kind, Claim *claim, Message *message,
                       const Message *basis) {
  for (bool resolved = false, renamed = false; !resolved;) {
    Cleanup *mark = resolver->call->cleanups;
    sqlite3_stmt *row = query(resolver->call, kind->lookup, "k", claim->id);
    bool found = query_row(resolver->call, row);
    claim->owner = found ? owner_named(resolver, column_text(resolver, row, STORED_SESSION)) : NULL;
    resolved =
        !claim->owner || ((!message || compare_message(resolver, message, row)) &&
                          (renamed ? claim_is(claim, OWN) : is_true_match(claim, basis, row)));
    bool is_other = resolved && claim->owner && message && message->mark &&
                    !is_same_response(resolver, message, row);
    resolved &= !is_other;
    if (resolved && claim->owner) note_match(claim, sqlite3_column_int64(row, STORED_TIME));
    call_unwind(resolver->call, mark);
    if (is_other && !message->provider_id) {
      message->provider_id = claim->id;
      claim->id = id_within(resolver->arena, claim->id, message->mark);
      continue;
    }
    if (!resolved && !renamed) resolved = rename_stored(resolver, kind, claim);
    call_unwind(resolver->call, mark);
    if (resolved) break;
    if (message && !message->provider_id) message->provider_id = claim->id;
    renamed = true;
    claim->id = id_within(resolver->arena, resolver->session->id, claim->id);
  }
}

/* An ambiguous id matches only in a related session, but the unambiguous id that proves the
 * relation may come later in the file. So look up the first unambiguous message in advance. */
static void find_first_related(Resolver *resolver) {
  const Message *message = resolver->session->messages;
  while (message && (message->claim.ambiguous || message->mark)) message = message->next;
  if (message == resolver->session->messages) return;
  Cleanup *mark = resolver->call->cleanups;
  const char *session =
      message ? query_text(resolver->call, SQL(message_claimed), "k", message->claim.id) : NULL;
  Owner *owner = session ? owner_named(resolver, session) : NULL;
  if (owner) owner->related = true;
  call_unwind(resolver->call, mark);
}

static void resolve_messages(Resolver *resolver) {
  for (Message *message = resolver->session->messages; message; message = message->next) {
    const Message *after = message->after;
    message->id_collides = after && after->id_collides;
    find_owner(resolver, &MESSAGES, &message->claim, message, after);
    if (!message->claim.owner) continue;
    message->claim.owner->last = message;
    message->claim.owner->messages++;
  }
}

static void resolve_turns_and_responses(Resolver *resolver) {
  for (Turn *turn = resolver->session->turns; turn; turn = turn->next) {
    find_owner(resolver, &TURNS, &turn->claim, NULL, turn->prompt);
  }
  const Response *whole = NULL;
  int part = 0;
  for (Response *response = resolver->session->responses; response; response = response->next) {
    if (response->message) response->claim.id = response->message->claim.id;
    part = response->whole == whole ? part + 1 : 1;
    whole = response->whole;
    if (whole) {
      response->claim.id = id_within(resolver->arena, whole->claim.id,
                                     arena_printf(resolver->arena, "part-%d", part));
    }
    find_owner(resolver, &RESPONSES, &response->claim, NULL, NULL);
  }
}

/* Below zero if our time is the earlier. No time at all is the earliest. */
static int compare_times(sqlite3_int64 ours, sqlite3_int64 theirs) {
  return (ours > theirs) - (ours < theirs);
}

/* Whether the current session, and not the owner, is the original of their common history. The
 * first test that tells them apart decides. The original names no parent; has the earlier time on
 * the first common row; ends or goes on earlier where they part; or has the id that sorts first. */
static bool is_original(Resolver *resolver, const Owner *owner) {
  int order = owner->parent_order;
  if (order == 0 && owner->first->time)
    order = compare_times(owner->first->time, owner->first_time);
  if (order == 0 && owner->last) {
    const Message *next = owner->last;
    while (next && next->after != owner->last) next = next->next;
    order = compare_times(next ? next->claim.time : 0,
                          query_int(resolver->call, SQL(time_of_next_message), "kk", owner->session,
                                    owner->last->claim.id));
  }
  return (order ? order : strcmp(resolver->session->id, owner->session)) < 0;
}

/* A copy may give a turn another id. It is the same turn if it has the same prompt. */
static void find_shared_turns(Resolver *resolver) {
  for (Turn *turn = resolver->session->turns; turn; turn = turn->next) {
    const Message *prompt = turn->prompt;
    if (turn->claim.owner || !prompt || prompt->claim.ambiguous || prompt->turn != turn ||
        !claim_is(&prompt->claim, SHARED))
      continue;
    const char *id = query_text(resolver->call, SQL(turn_of_prompt), "k", prompt->claim.id);
    if (id) turn->claim = (Claim){id, .owner = prompt->claim.owner};
  }
}

Owner *claims_resolve(Arena *arena, Session *session, const char *id_in_file) {
  Resolver resolver = {arena, arena->call, session, id_in_file, .owners = NULL};
  find_first_related(&resolver);
  resolve_messages(&resolver);
  resolve_turns_and_responses(&resolver);

  /* Go from the owner of the latest common history to the owner of the earliest, and stop at the
   * first that keeps its rows. Taking earlier rows but not later ones would make two sessions each
   * other's parent. */
  for (Owner *owner = resolver.owners; owner && call_ok(resolver.call); owner = owner->next) {
    if (owner->ownership == OWN || !owner->first) continue;
    if (!owner->movable || owner->is_ancestor ||
        !(owner->is_descendant || is_original(&resolver, owner)))
      break;
    owner->ownership = TAKEN;
  }
  find_shared_turns(&resolver);
  return resolver.owners;
}
