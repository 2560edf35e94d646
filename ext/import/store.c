/* Writing a session's rows, once claims.c has said whose each one is. */
#include "import/importer.h"
#include "scope/events.h"

/* A time as text that lasts until the end of the block; NULL for 0, which is no time. */
#define FILE_TIME(unix_ms) time_write((char[TIME_SIZE]){0}, unix_ms)

#define ID_OF(row) ((row) ? (row)->claim.id : NULL)

typedef struct Store {
  Importer *importer;
  Call *call;
  const char *session, *id_in_file;
  const char *senders[BY_CLIENT + 1][2]; /* the id and the kind of each Author */

  /* Whether stored rows may be moved to where this file has them. That is safe only if the file has
   * every message of the stored session or is one of its rollouts, is not an older copy, and the
   * session is movable. */
  bool rewrites;

  bool mends;     /* see sql/import/mend.sql */
  bool is_older;  /* a newer copy of this file was imported before */
  bool continued; /* the app has used the session, so its tip and live turn must stay */
  bool is_new;
  sqlite3_int64 stored_messages; /* 0 if the session has other rollouts */
  sqlite3_int64 outdated_until;  /* when earlier readers last read it; 0 if these have since */
} Store;

/* Whether the stored row must be updated to the session and place that this file gives it. */
static bool is_to_be_placed(const Store *store, const Claim *claim) {
  return claim_is(claim, TAKEN) || (claim_is(claim, OWN) && (store->rewrites || store->mends));
}

/* Only the assistant makes calls, and a message that is said to answer a call answers no other. */
static void store_tool_blocks(const Store *store, const Message *message, const char *session) {
  const char *answers = message->tool_call_id;
  for (const ToolBlock *tool = message->content.tools; tool; tool = tool->next) {
    if (!tool->is_result && !same_id(message->role, "assistant")) continue;
    if (answers && !same_id(tool->call_id, answers)) continue;
    query_run(store->call, SQL(import_tool_block), "ibkkbkkb", message->seq, tool->index + 1,
              session, tool->call_id, tool->is_result, tool->shape, tool->name, tool->is_error);
  }
  if (!answers) return;
  query_run(store->call, SQL(import_tool_block), "ibkkbkkb", message->seq, -1, session, answers,
            true, NULL, NULL, -1);
}

/* What mending takes from a session may be a fork's, so the forks' files are read again. */
static void outdate_forks(const Store *store) {
  store->importer->reads_twice |= query_run(store->call, SQL(outdate_forks), "k", store->session);
}

static void store_message(const Store *store, Message *message) {
  const Claim *claim = &message->claim;
  const char *const *sender = store->senders[message->author];
  const char *format = message->content.is_json ? "json" : "text";
  if (!claim->owner || is_to_be_placed(store, claim))
    message->position = message->after ? message->after->position + 1 : 1;
  if (!claim->owner) {
    message->seq = ++store->importer->clock;
    store->importer->messages++;
    query_run(store->call, SQL(import_message), "kkkkkikkkkkkiks", claim->id, store->session,
              ID_OF(message->turn), sender[0], sender[1], message->position, ID_OF(message->after),
              FILE_TIME(claim->time), message->status, message->tool_call_id, message->role,
              message->provider_id, message->seq, format, message->content.text);
    store_tool_blocks(store, message, store->session);
    return;
  }

  if (is_to_be_placed(store, claim)) {
    query_run(store->call, SQL(place_message), "kkkkkikk", claim->id, store->session,
              ID_OF(message->turn), sender[0], sender[1], message->position, ID_OF(message->after),
              FILE_TIME(claim->time));
  }
  if (claim_is(claim, TAKEN))
    query_run(store->call, SQL(move_tool_blocks), "kk", claim->id, store->session);
  bool mended = store->mends && message->differs && claim_is(claim, OWN);
  if (mended) outdate_forks(store);
  if (!mended && !message->has_grown) return;
  sqlite3_int64 old_seq = message->seq;
  message->seq = ++store->importer->clock;
  query_run(store->call, SQL(extend_message), "iiksk", old_seq, message->seq, format,
            message->content.text, message->status);
  const char *owner = claim_is(claim, SHARED) ? claim->owner->session : store->session;
  store_tool_blocks(store, message, owner);
  query_run(store->call, SQL(rewind_head), "k", owner);
}

static void store_turns(const Store *store, const Session *session) {
  sqlite3_int64 number =
      store->rewrites ? 0 : query_int(store->call, SQL(last_turn_number), "k", store->session);
  for (const Turn *turn = session->turns; turn; turn = turn->next) {
    const Claim *claim = &turn->claim;
    bool may_go_on = turn == session->last_turn && (claim->owner || !store->continued);
    const char *outcome = turn->outcome    ? turn->outcome
                          : turn->answered ? "completed"
                          : may_go_on      ? NULL
                                           : "interrupted";
    store->importer->turns += !claim->owner;
    if (!claim->owner || is_to_be_placed(store, claim)) {
      bool stays = claim_is(claim, OWN) && !store->rewrites;
      query_run(store->call, SQL(import_turn), "kkkkkkkiikkb", claim->id, store->session,
                ID_OF(turn->parent), turn->relation, outcome, ID_OF(turn->after),
                ID_OF(turn->prompt), turn->prompt ? turn->prompt->seq : 0, number += !stays,
                FILE_TIME(claim->time), FILE_TIME(turn->end_time), stays);
    } else if (claim_is(claim, OWN)) {
      query_run(store->call, SQL(settle_imported_turn), "kkk", claim->id, outcome,
                FILE_TIME(turn->end_time));
    }
  }
}

/* Whether the response is stored with no counts, for a merged row has them. That gets a notice. */
static bool is_merged(const Store *store, const Response *response) {
  const char *former = response->message ? response->message->provider_id : response->former_id;
  if (!former || same_id(former, response->claim.id)) return false;
  int merged =
      query_run(store->call, SQL(note_merged_response), "kkkkii", response->claim.id, former,
                store->session, store->importer->path, response->claim.time, store->outdated_until);
  store->importer->seen.notices += merged;
  return merged;
}

static void store_response(const Store *store, const Response *response) {
  const Claim *claim = &response->claim;
  const Message *message = response->message;
  const char *turn = ID_OF(response->turn);
  const char *cause = store->senders[BY_PERSON][0];
  if (response->withdrawn && is_to_be_placed(store, claim))
    query_run(store->call, SQL(withdraw_response), "k", claim->id);
  if (response->withdrawn) return;
  const Response *counts = is_merged(store, response) ? &(Response){NO_COUNTS} : response;
  const sqlite3_int64 *tokens = counts->tokens;
  if (store->mends && claim_is(claim, OWN) &&
      query_run(store->call, SQL(clear_excess_counts), "kiiii", claim->id, tokens[TOKENS_INPUT],
                tokens[TOKENS_OUTPUT], tokens[TOKENS_CACHE_READ], tokens[TOKENS_CACHE_WRITE]))
    outdate_forks(store);
  store->importer->responses += !claim->owner;
  query_run(store->call, SQL(import_response), "kkkkkkiiiikkibi", claim->id, store->session, turn,
            cause, FILE_TIME(claim->time), response->model, tokens[TOKENS_INPUT],
            tokens[TOKENS_OUTPUT], tokens[TOKENS_CACHE_READ], tokens[TOKENS_CACHE_WRITE],
            counts->cost, ID_OF(message), store->importer->clock, message && message->claim.owner,
            tokens[TOKENS_CACHE_WRITE_1H]);
  if (!is_to_be_placed(store, claim)) return;
  query_run(store->call, SQL(place_response), "kkkkkk", claim->id, store->session, turn, cause,
            FILE_TIME(claim->time), response->model);
}

static void store_spawns(const Store *store, const Session *session) {
  for (const Spawn *spawn = session->spawns; spawn; spawn = spawn->next) {
    query_run(store->call, SQL(note_spawn), "kkkk", spawn->child, store->session,
              ID_OF(spawn->turn), spawn->tool_call);
  }
  Names children =
      query_names(store->call, SQL(unlinked_spawns), "kk", store->session, session->family);
  for (const Name *child = children.first; child; child = child->next)
    query_run(store->call, SQL(link_spawn), "k", child->text);
}

/* Returns false if the session exists already, or was deleted. */
static bool create_session(Importer *importer, const char *id, sqlite3_int64 time) {
  Call *call = importer->call;
  const char *agent = importer->format->name;
  if (!query_run(call, SQL(import_session), "kkkk", id, importer->cause, agent, FILE_TIME(time)))
    return false;
  importer->sessions++;
  query_steps(call, SQL(note_new_session), "k", id);
  query_run(call, SQL(note_unsealed_session), "k", id);
  return true;
}

/* Gives the call's cause to a session that has none and may change. */
static void fill_cause(const Importer *importer, const char *id) {
  if (!importer->cause || !query_int(importer->call, SQL(may_take_cause), "k", id)) return;
  query_steps(importer->call, SQL(fill_cause), "kk", id, importer->cause);
  event_record(importer->call, "set_cause", id, importer->cause);
}

/* If the parent's own file has not been imported yet, the parent is created as an empty session. */
static void set_parent(const Store *store, const Ancestor *child, sqlite3_int64 time) {
  if (!query_int(store->call, SQL(session_was_read), "k", child->parent)) {
    create_session(store->importer, child->parent, time);
    query_run(store->call, SQL(date_unread_session), "kk", child->parent, FILE_TIME(time));
    fill_cause(store->importer, child->parent);
  }
  query_run(store->call, SQL(set_session_parent), "kkk", child->id, child->parent, child->relation);
}

static void describe_session(const Store *store, const Session *session) {
  Call *call = store->call;
  const char *id = session->id;
  if (store->rewrites && !store->is_new)
    query_run(call, SQL(date_session), "kk", id, FILE_TIME(session->time));
  query_run(call, SQL(note_read_session), "kkkiib", id, store->importer->path,
            session->origin ? session->origin : session->parent, session->version.opening,
            session->version.revision, store->is_older);
  if (store->mends && session->origin) outdate_forks(store);
  if (store->is_older) return;
  if (session->title) query_run(call, SQL(title_session), "kkb", id, session->title, store->is_new);
  if (!store->rewrites || !session->parent) return;
  set_parent(store, &(Ancestor){id, session->parent, session->relation, NULL}, session->time);
  for (const Ancestor *ancestor = session->ancestors; ancestor; ancestor = ancestor->next) {
    if (!query_int(call, SQL(session_was_read), "k", ancestor->id))
      set_parent(store, ancestor, session->time);
  }
}

/* Returns false if there is no such session. */
static bool read_senders(Store *store) {
  sqlite3_stmt *row = query(store->call, SQL(session_senders), "k", store->session);
  if (!query_row(store->call, row)) return false;
  for (int i = 0; i < 2 * (int)COUNT(store->senders); i++)
    store->senders[i / 2][i % 2] = query_column(store->call, row, i);
  sqlite3_reset(row);
  return true;
}

/* Repairs the session, and those that it took rows from. A thread can have many rollouts, so the
 * repair after one with a base is left to rollouts_join(), which does it once for them all. */
static void relink_owners(const Store *store, const Session *session, const Owner *owners) {
  Names self = {0}, former = {0};
  bool shares = !store->rewrites, moved = store->mends;
  for (const Owner *owner = owners; owner; owner = owner->next) {
    shares |= owner->first != NULL;
    moved |= owner->ownership == SHARED && owner->last;
    if (owner->ownership == TAKEN) names_add(store->call, &former, owner->session);
    query_run(store->call, SQL(note_unsealed_session), "k", owner->session);
  }
  names_add(store->call, &self, store->session);
  if (shares && !session->rollout.base) relink(store->importer, self, moved);
  relink_with_heirs(store->importer, former);
}

static void store_contents(Store *store, Arena *arena, Session *session) {
  Call *call = store->call;
  const Owner *owners = claims_resolve(arena, session, store->id_in_file), *own = owners;
  while (own && own->ownership != OWN) own = own->next;
  if ((own ? own->messages : 0) < store->stored_messages) store->rewrites = false;
  const Message *first_new = session->messages;
  while (first_new && first_new->claim.owner) first_new = first_new->next;
  if (!call_ok(call) || (store->is_older && !first_new)) return;

  sqlite3_int64 clock = store->importer->clock;
  for (Message *message = session->messages; message; message = message->next)
    store_message(store, message);
  store_turns(store, session);
  for (const Response *whole = session->responses; whole; whole = whole->next) {
    for (const Response *part = whole; part; part = part->inner) store_response(store, part);
  }
  if (store->rewrites || store->importer->clock > clock) {
    query_run(call, SQL(import_head_at), "kkkbbi", session->id, ID_OF(session->tip),
              FILE_TIME(session->tip ? session->tip->claim.time : 0), store->rewrites,
              store->continued, store->importer->clock);
  }
  if (store->importer->format == codex_format()) rollouts_note(store->importer, session);
  relink_owners(store, session, owners);
  store_spawns(store, session);
  query_run(call, SQL(note_unsealed_session), "k", session->id); /* as a lifted trigger would */
}

/* Decides how far a stored session may change. */
static void read_stored_state(Store *store, const Session *session) {
  enum { IS_OLDER, CONTINUED, MOVABLE, OUTDATED, OUTDATED_UNTIL, MESSAGES };
  sqlite3_stmt *row = query(store->call, SQL(stored_state), "kiikik", session->id,
                            session->version.opening, session->version.revision,
                            session->rollout.id, session->rollout.start, store->importer->path);
  if (!query_row(store->call, row)) return;
  store->is_older = sqlite3_column_int(row, IS_OLDER);
  store->continued = sqlite3_column_int(row, CONTINUED);
  store->outdated_until = sqlite3_column_int64(row, OUTDATED_UNTIL);
  store->stored_messages = sqlite3_column_int64(row, MESSAGES);
  store->rewrites = !store->is_older && !session->is_aside && sqlite3_column_int(row, MOVABLE);
  store->mends =
      store->rewrites && (store->importer->is_outdated || sqlite3_column_int(row, OUTDATED));
  sqlite3_reset(row);
}

/* Drops a session that earlier readers invented, unless it has come into use. */
static void drop_spare_session(Call *call, const char *id, bool was_read) {
  if (id && query_int(call, SQL(is_spare_session), "kb", id, was_read))
    query_steps(call, SQL(drop_session), "k", id);
}

/* If a session of the app's own has the id, the transcript's becomes "<format>/<id>". */
static void avoid_apps_id(const Importer *importer, Arena *arena, const char **id) {
  const char *other = *id ? id_within(arena, importer->format->name, *id) : NULL;
  if (other && query_int(importer->call, SQL(is_apps_session), "kk", *id, other)) *id = other;
}

static bool store_rows(Store *store, Transcript *transcript, Session *session) {
  Call *call = store->call;
  const char *id = session->id;
  store->rewrites = store->is_new = create_session(store->importer, id, session->time);
  if (!store->is_new) read_stored_state(store, session);
  if (!store->is_new && store->importer->cause) {
    fill_cause(store->importer, id);
    notice_add(transcript, transcript->line, query_text(call, SQL(why_causeless), "k", id));
  }
  if (!read_senders(store)) return false;
  const char *former_parent =
      store->mends ? query_text(call, SQL(doubtful_parent), "kk", id, session->parent) : NULL;
  if (former_parent) query_steps(call, SQL(forget_parent), "k", id);
  if (!session->is_aside) describe_session(store, session);
  store_contents(store, &transcript->arena, session);
  drop_spare_session(call, former_parent, false);
  return true;
}

bool store_session(Importer *importer, Transcript *transcript, Session *session) {
  Call *call = importer->call;
  Cleanup *mark = call->cleanups;
  Store store = {importer, call, .id_in_file = session->id};
  avoid_apps_id(importer, &transcript->arena, &session->id);
  avoid_apps_id(importer, &transcript->arena, &session->parent);
  for (Ancestor *ancestor = session->ancestors; ancestor; ancestor = ancestor->next) {
    avoid_apps_id(importer, &transcript->arena, &ancestor->id);
    avoid_apps_id(importer, &transcript->arena, &ancestor->parent);
  }
  store.session = session->id;
  bool has_rows =
      session->messages || session->responses || session->turns || session->rollout.base;
  bool exists = session->withdrawn || !has_rows || store_rows(&store, transcript, session);
  if (session->withdrawn) drop_spare_session(call, session->id, true);
  if (!has_rows) store_spawns(&store, session);
  call_unwind(call, mark);
  return exists;
}
