#include "import/claims.h"

#include <string.h>

#include "base/query.h"
#include "import/formats/fields.h"

/* The first columns of a stored row that is claimed. */
enum { STORED_SESSION, STORED_TIME, STORED_BASIS };

typedef struct Court {
  Arena *arena;
  Call *call;
  Session *session;
  Map by_session;
  Owner *owners; /* the one that was met last comes first */
} Court;

static const char *column_text(Court *court, sqlite3_stmt *row, int column) {
  const char *text = (const char *)sqlite3_column_text(row, column);
  if (!text) call_fail(court->call, SQLITE_NOMEM, "out of memory");
  return text ? text : "";
}

static Owner *owner_named(Court *court, const char *session) {
  enum { ABOVE, BELOW, BESIDE, MOVABLE, SENIORITY };
  Owner *owner = map_get(&court->by_session, session);
  if (owner || !(owner = arena_alloc(court->arena, sizeof *owner))) return owner;
  owner->session = arena_copy(court->arena, text_of(session)).start;
  owner->next = court->owners;
  court->owners = owner;
  map_put(court->arena, &court->by_session, owner->session, owner);
  if (strcmp(session, court->session->id) == 0) return owner;

  owner->standing = SHARED;
  sqlite3_stmt *kinship =
      query(court->call, SQL(kinship), "kk", court->session->id, owner->session);
  if (!query_row(court->call, kinship)) return NULL;
  owner->above = sqlite3_column_int(kinship, ABOVE);
  owner->below = sqlite3_column_int(kinship, BELOW);
  owner->kin = owner->above || owner->below ||
               (court->session->says_copied && sqlite3_column_int(kinship, BESIDE));
  owner->movable = sqlite3_column_int(kinship, MOVABLE);
  owner->seniority = sqlite3_column_int(kinship, SENIORITY);
  return owner;
}

/* Compares a message with the stored one of its id. Returns whether they can be the same. */
static bool compare_message(Court *court, Message *message, sqlite3_stmt *row) {
  enum { SEQ = STORED_BASIS + 1, POSITION, ROLE, IS_TEXT, CONTENT, AS_IMPORTED };
  Text stored = {column_text(court, row, CONTENT), 0};
  stored.length = (size_t)sqlite3_column_bytes(row, CONTENT);
  bool as_imported = sqlite3_column_int(row, AS_IMPORTED);
  message->seq = sqlite3_column_int64(row, SEQ);
  message->position = sqlite3_column_int64(row, POSITION);
  message->outgrown = as_imported && message->content.text.length > stored.length;
  if (!call_ok(court->call) || strcmp(column_text(court, row, ROLE), message->role) != 0)
    return false;
  if (claim_is(&message->claim, OWN)) return true;

  bool other_words = message->author == BY_PERSON && as_imported && !message->content.is_json &&
                     sqlite3_column_int(row, IS_TEXT) && !text_equal(message->content.text, stored);
  message->misnamed |= other_words;
  return !message->misnamed;
}

/* Whether a claim is the very thing that its owner has. A weak one must be in a related session,
 * and in the history that the two have in common. `basis` is the message that it follows from. */
static bool is_same(const Claim *claim, const Message *basis, sqlite3_stmt *row) {
  if (claim_is(claim, OWN) || !claim->weak) return true;
  const char *stored_basis = (const char *)sqlite3_column_text(row, STORED_BASIS);
  return claim->owner->kin && (!basis || !stored_basis || claim_is(&basis->claim, SHARED) ||
                               strcmp(stored_basis, basis->claim.id) == 0);
}

static void uphold(const Claim *claim, sqlite3_int64 stored_time) {
  Owner *owner = claim->owner;
  owner->kin = true;
  if (owner->first) return;
  owner->first = claim;
  owner->first_time = stored_time;
}

/* The templates for one kind of row: that finds it, and that give it another id. */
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

/* Frees an id that its owner has by coincidence, if the session in hand sorts first. */
static bool displace(Court *court, const RowKind *kind, Claim *claim) {
  const Owner *owner = claim->owner;
  if (!owner->movable || strcmp(court->session->id, owner->session) >= 0) return false;
  const char *new_id = id_within(court->arena, owner->session, claim->id);
  if (query_int(court->call, SQL(has_heirs), "k", owner->session) ||
      query_text(court->call, kind->lookup, "k", new_id)) {
    return false;
  }
  for (const Sql *rename = kind->renames; *rename; rename++) {
    query_run(court->call, *rename, "kkk", owner->session, claim->id, new_id);
  }
  claim->owner = NULL;
  return true;
}

/* Finds the claim's owner, and renames one of the two until that is none or the right one. */
static void find_owner(Court *court, const RowKind *kind, Claim *claim, Message *message,
                       const Message *basis) {
  for (bool settled = false, renamed = false; !settled; renamed = true) {
    Cleanup *mark = court->call->cleanups;
    sqlite3_stmt *row = query(court->call, kind->lookup, "k", claim->id);
    bool found = query_row(court->call, row);
    claim->owner = found ? owner_named(court, column_text(court, row, STORED_SESSION)) : NULL;
    settled = !claim->owner || ((!message || compare_message(court, message, row)) &&
                                (renamed ? claim_is(claim, OWN) : is_same(claim, basis, row)));
    if (settled && claim->owner) uphold(claim, sqlite3_column_int64(row, STORED_TIME));
    call_unwind(court->call, mark);
    if (!settled && !renamed) settled = displace(court, kind, claim);
    call_unwind(court->call, mark);
    if (settled) break;
    if (message && !renamed) message->provider_id = claim->id;
    claim->id = id_within(court->arena, court->session->id, claim->id);
  }
}

/* A weak claim may come before the strong one that shows two sessions to be related. */
static void find_first_kin(Court *court) {
  const Message *message = court->session->messages;
  if (!message || !message->claim.weak) return;
  while (message && message->claim.weak) message = message->next;
  Cleanup *mark = court->call->cleanups;
  const char *session =
      message ? query_text(court->call, SQL(message_claimed), "k", message->claim.id) : NULL;
  Owner *owner = session ? owner_named(court, session) : NULL;
  if (owner) owner->kin = true;
  call_unwind(court->call, mark);
}

static void settle_messages(Court *court) {
  for (Message *message = court->session->messages; message; message = message->next) {
    const Message *after = message->after;
    message->misnamed = after && after->misnamed;
    find_owner(court, &MESSAGES, &message->claim, message, after);
    if (!message->claim.owner) continue;
    message->claim.owner->last = message;
    message->claim.owner->messages++;
  }
}

static void settle_turns_and_responses(Court *court) {
  for (Turn *turn = court->session->turns; turn; turn = turn->next) {
    find_owner(court, &TURNS, &turn->claim, NULL, turn->prompt);
  }
  for (Response *response = court->session->responses; response; response = response->next) {
    const Message *message = response->message;
    if (message) response->claim.id = message->claim.id;
    find_owner(court, &RESPONSES, &response->claim, NULL, NULL);
  }
}

/* Below zero if our time is the earlier. No time at all is the earliest. */
static int compare_times(sqlite3_int64 ours, sqlite3_int64 theirs) {
  return (ours > theirs) - (ours < theirs);
}

/* Where nothing says which is the original: a copy may name some parent, or have later times; and
 * where the two part, the original has ended, or goes on first. */
static bool has_better_claim(Court *court, const Owner *owner) {
  int order = owner->seniority;
  if (order == 0 && owner->first->time)
    order = compare_times(owner->first->time, owner->first_time);
  if (order == 0 && owner->last) {
    const Message *next = owner->last;
    while (next && next->after != owner->last) next = next->next;
    order = compare_times(next ? next->claim.time : 0,
                          query_int(court->call, SQL(time_of_next_message), "kk", owner->session,
                                    owner->last->claim.id));
  }
  return (order ? order : strcmp(court->session->id, owner->session)) < 0;
}

Owner *claims_settle(Arena *arena, Session *session) {
  Court court = {arena, arena->call, session, .owners = NULL};
  find_first_kin(&court);
  settle_messages(&court);
  settle_turns_and_responses(&court);

  /* From the end of the common history backwards. To take an earlier part and leave a later one
   * would make two sessions each other's parent. */
  for (Owner *owner = court.owners; owner && call_ok(court.call); owner = owner->next) {
    if (owner->standing == OWN || !owner->first) continue;
    if (!owner->movable || owner->above || !(owner->below || has_better_claim(&court, owner)))
      break;
    owner->standing = TAKEN;
  }
  return court.owners;
}
