/* Deciding which session owns each id that a file claims (see Claim in formats/transcript.h).
 *
 * A fork or a resume copies its parent's history, often without saying which file is the original.
 * We store that history once, under the original, and the copies inherit it. For example:
 *
 *   session X: u1 m1 u3 m3    (u3 was written at 10:09)
 *   session Y: u1 m1 u2 m2    (u2 was written at 10:05)
 *
 * Importing X first stores its four messages under X. Importing Y then finds that X owns u1 and m1.
 * Since Y went on from m1 earlier, Y is the original: the owner X is marked TAKEN, store.c moves u1
 * and m1 to Y, and relink.c makes X a fork of Y at m1. In the other order, importing X marks the
 * owner Y as SHARED and stores only u3 and m3. The result is the same.
 *
 * Unrelated sessions can also use one id by coincidence. The session whose own id sorts first keeps
 * that id, and the other session's row is renamed to "<session>/<id>". */

#include "import/importer.h"

/* The columns of turn_claimed and response_claimed, and the further ones of message_claimed. */
enum { STORED_SESSION, STORED_TIME, STORED_BASIS };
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
  if (owner) return owner;
  Ownership ownership = same_id(session, resolver->session->id) ? OWN : SHARED;
  session = arena_copy(resolver->arena, text_of(session)).start;
  owner = resolver->owners =
      ARENA_NEW(resolver->arena, Owner, session, ownership, .next = resolver->owners);
  map_put(resolver->arena, &resolver->by_session, session, owner);
  if (ownership == OWN) return owner;

  sqlite3_stmt *relationship =
      query(resolver->call, SQL(relationship), "kk", resolver->session->id, session);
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
  Text stored = query_peek(resolver->call, row, CONTENT);
  bool as_imported = sqlite3_column_int(row, AS_IMPORTED);
  message->seq = sqlite3_column_int64(row, SEQ);
  message->position = sqlite3_column_int64(row, POSITION);
  message->has_grown = as_imported && message->content.text.length > stored.length;
  message->differs = as_imported && !text_equal(message->content.text, stored);
  if (!same_id(column_text(resolver, row, ROLE), message->role)) return false;
  if (claim_is(&message->claim, OWN)) return true;
  message->id_collides |= message->author == BY_PERSON && message->differs &&
                          !message->content.is_json && sqlite3_column_int(row, IS_TEXT);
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

/* The templates that find one kind of row by id, change its id, and find and drop a copy of it. */
typedef struct RowKind {
  Sql lookup, rename, find_copy, drop_copy;
} RowKind;

enum { MESSAGES, TURNS, RESPONSES };
static const RowKind ROW_KINDS[] = {
    {SQL(message_claimed), SQL(rename_message), SQL(copied_messages), SQL(drop_copied_message)},
    {SQL(turn_claimed), SQL(rename_turn), SQL(copied_turns), SQL(drop_copied_turn)},
    {SQL(response_claimed), SQL(rename_response), SQL(copied_responses), SQL(drop_copied_usage)}};

int claims_drop_copies(Call *call, const char *heir, const char *ancestor) {
  int dropped = 0;
  for (const RowKind *kind = ROW_KINDS; kind < ROW_KINDS + COUNT(ROW_KINDS); kind++) {
    for (const char *id; (id = query_text(call, kind->find_copy, "kk", heir, ancestor)); dropped++)
      query_steps(call, kind->drop_copy, "kkk", heir, call_printf(call, "%s/%s", heir, id), id);
  }
  return dropped;
}

/* Frees an id that another session has by coincidence, by renaming that session's row. Declines
 * unless the current session sorts first, the owner may change, and nothing inherits from it. */
static bool rename_stored(Resolver *resolver, const RowKind *kind, Claim *claim) {
  const Owner *owner = claim->owner;
  if (!owner->movable || strcmp(resolver->session->id, owner->session) >= 0) return false;
  const char *new_id = id_within(resolver->arena, owner->session, claim->id);
  if (query_int(resolver->call, SQL(has_inheritors), "k", owner->session) ||
      query_text(resolver->call, kind->lookup, "k", new_id))
    return false;
  query_steps(resolver->call, kind->rename, "kkk", owner->session, claim->id, new_id);
  claim->owner = NULL;
  return true;
}

/* Sets the claim's owner. If the id belongs to a different row, we rename that row if we may.
 * Otherwise we extend the claim's id by the message's mark or the session's id, and look again. */
static void find_owner(Resolver *resolver, const RowKind *kind, Claim *claim, Message *message,
                       const Message *basis) {
  Cleanup *mark = resolver->call->cleanups;
  for (bool renamed = false;; call_unwind(resolver->call, mark)) {
    sqlite3_stmt *row = query(resolver->call, kind->lookup, "k", claim->id);
    bool found = query_row(resolver->call, row);
    Owner *owner = claim->owner =
        found ? owner_named(resolver, column_text(resolver, row, STORED_SESSION)) : NULL;
    if (!owner) break;
    bool fits = (!message || compare_message(resolver, message, row)) &&
                (renamed ? owner->ownership == OWN : is_true_match(claim, basis, row));
    if (fits && (!message || !message->mark || is_same_response(resolver, message, row))) {
      owner->related = true;
      if (!owner->first) owner->first_time = sqlite3_column_int64(row, STORED_TIME);
      if (!owner->first) owner->first = claim;
      break;
    }
    sqlite3_reset(row);
    bool marks = fits && !message->provider_id;
    if (!marks && !renamed && rename_stored(resolver, kind, claim)) break;
    if (message && !message->provider_id) message->provider_id = claim->id;
    claim->id = marks ? id_within(resolver->arena, claim->id, message->mark)
                      : id_within(resolver->arena, resolver->session->id, claim->id);
    renamed |= !marks;
  }
  call_unwind(resolver->call, mark);
}

/* An ambiguous id matches only in a related session, but the unambiguous id that proves the
 * relation may come later in the file. So look up the first unambiguous message in advance. */
static void find_first_related(Resolver *resolver) {
  const Message *message = resolver->session->messages;
  while (message && (message->claim.ambiguous || message->mark)) message = message->next;
  if (!message || message == resolver->session->messages) return;
  const char *session = query_text(resolver->call, SQL(message_claimed), "k", message->claim.id);
  Owner *owner = session ? owner_named(resolver, session) : NULL;
  if (owner) owner->related = true;
}

static void resolve_messages(Resolver *resolver) {
  for (Message *message = resolver->session->messages; message; message = message->next) {
    const Message *after = message->after;
    message->id_collides = after && after->id_collides;
    find_owner(resolver, &ROW_KINDS[MESSAGES], &message->claim, message, after);
    if (!message->claim.owner) continue;
    message->claim.owner->last = message;
    message->claim.owner->messages++;
  }
}

static void resolve_response(Resolver *resolver, Response *whole) {
  if (whole->message)
    whole->claim.id = whole->message->claim.id, whole->turn = whole->message->turn;
  find_owner(resolver, &ROW_KINDS[RESPONSES], &whole->claim, NULL, NULL);
  int number = 0;
  for (Response *part = whole->inner; part; part = part->inner) {
    const char *name = arena_printf(resolver->arena, "part-%d", ++number);
    part->claim = (Claim){id_within(resolver->arena, whole->claim.id, name), whole->claim.time,
                          .ambiguous = true};
    part->turn = whole->turn;
    if (!part->model) part->model = whole->model;
    find_owner(resolver, &ROW_KINDS[RESPONSES], &part->claim, NULL, NULL);
  }
}

/* Whether the current session, and not the owner, is the original of their common history. The
 * first test that tells them apart decides. The original names no parent; has the earlier time on
 * the first common row; ends or goes on earlier where they part; or has the id that sorts first. */
static bool is_original(Resolver *resolver, const Owner *owner) {
  sqlite3_int64 order = owner->parent_order;
  if (order == 0 && owner->first->time) order = owner->first->time - owner->first_time;
  if (order == 0 && owner->last) {
    const Message *next = owner->last;
    while (next && next->after != owner->last) next = next->next;
    order = (next ? next->claim.time : 0) - query_int(resolver->call, SQL(time_of_next_message),
                                                      "kk", owner->session, owner->last->claim.id);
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
  for (Turn *turn = session->turns; turn; turn = turn->next)
    find_owner(&resolver, &ROW_KINDS[TURNS], &turn->claim, NULL, turn->prompt);
  for (Response *response = session->responses; response; response = response->next)
    resolve_response(&resolver, response);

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
