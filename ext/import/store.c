/* Writing a session's rows, once claims.c has said whose each one is. */
#include "import/importer.h"
#include "scope/events.h"

/* A time as text that lasts until the end of the block; NULL for 0, which is no time. */
#define FILE_TIME(unix_ms) time_write((char[TIME_SIZE]){0}, unix_ms)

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
} Store;

static const char *message_id(const Message *message) {
  return message ? message->claim.id : NULL;
}

static const char *turn_id(const Turn *turn) {
  return turn ? turn->claim.id : NULL;
}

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
  if (query_run(store->call, SQL(outdate_forks), "k", store->session))
    store->importer->reads_twice = true;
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
              turn_id(message->turn), sender[0], sender[1], message->position,
              message_id(message->after), FILE_TIME(claim->time), message->status,
              message->tool_call_id, message->role, message->provider_id, message->seq, format,
              message->content.text);
    store_tool_blocks(store, message, store->session);
    return;
  }

  if (is_to_be_placed(store, claim)) {
    query_run(store->call, SQL(place_message), "kkkkkikk", claim->id, store->session,
              turn_id(message->turn), sender[0], sender[1], message->position,
              message_id(message->after), FILE_TIME(claim->time));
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
                turn_id(turn->parent), turn->relation, outcome, message_id(turn->after),
                message_id(turn->prompt), turn->prompt ? turn->prompt->seq : 0, number += !stays,
                FILE_TIME(claim->time), FILE_TIME(turn->end_time), stays);
    } else if (claim_is(claim, OWN)) {
      query_run(store->call, SQL(settle_imported_turn), "kkk", claim->id, outcome,
                FILE_TIME(turn->end_time));
    }
  }
}

static void store_response(const Store *store, const Response *response) {
  const Claim *claim = &response->claim;
  const Message *message = response->message;
  const char *turn = turn_id(response->turn);
  const char *cause = store->senders[BY_PERSON][0];
  const sqlite3_int64 *tokens = response->tokens;
  if (response->withdrawn && is_to_be_placed(store, claim))
    query_run(store->call, SQL(withdraw_response), "k", claim->id);
  if (response->withdrawn) return;
  if (store->mends && claim_is(claim, OWN) &&
      query_run(store->call, SQL(clear_excess_counts), "kiiii", claim->id, tokens[TOKENS_INPUT],
                tokens[TOKENS_OUTPUT], tokens[TOKENS_CACHE_READ], tokens[TOKENS_CACHE_WRITE]))
    outdate_forks(store);
  store->importer->responses += !claim->owner;
  query_run(store->call, SQL(import_response), "kkkkkkiiiikkibi", claim->id, store->session, turn,
            cause, FILE_TIME(claim->time), response->model, tokens[TOKENS_INPUT],
            tokens[TOKENS_OUTPUT], tokens[TOKENS_CACHE_READ], tokens[TOKENS_CACHE_WRITE],
            response->cost, message_id(message), store->importer->clock,
            message && message->claim.owner, tokens[TOKENS_CACHE_WRITE_1H]);
  if (!is_to_be_placed(store, claim)) return;
  query_run(store->call, SQL(place_response), "kkkkkk", claim->id, store->session, turn, cause,
            FILE_TIME(claim->time), response->model);
}

static void store_spawns(const Store *store, const Session *session) {
  for (const Spawn *spawn = session->spawns; spawn; spawn = spawn->next) {
    query_run(store->call, SQL(note_spawn), "kkkk", spawn->child, store->session,
              turn_id(spawn->turn), spawn->tool_call);
    if (query_int(store->call, SQL(session_was_read), "k", spawn->child))
      query_run(store->call, SQL(link_spawn), "k", spawn->child);
  }
  if (session->parent) query_run(store->call, SQL(link_spawn), "k", store->session);
  Names children =
      query_names(store->call, SQL(unlinked_spawns), "kk", store->session, session->family);
  for (const Name *child = children.first; child; child = child->next)
    query_run(store->call, SQL(link_spawn), "k", child->text);
}

/* Marks the session for the next seal, as the lifted triggers would have done. */
static void note_unsealed(const Importer *importer, const char *session) {
  if (importer->sealed) query_run(importer->call, SQL(note_unsealed_session), "k", session);
}

/* Returns false if the session exists already, or was deleted. */
static bool create_session(Importer *importer, const char *id, sqlite3_int64 time) {
  Call *call = importer->call;
  const char *agent = importer->format->name;
  if (!query_run(call, SQL(import_session), "kkkk", id, importer->cause, agent, FILE_TIME(time)))
    return false;
  importer->sessions++;
  query_run(call, SQL(import_head), "k", id);
  query_run(call, SQL(note_new_session), "k", id);
  note_unsealed(importer, id);
  return true;
}

/* Gives the call's cause to a session that has none. Returns false if it may not change. */
static bool fill_cause(const Importer *importer, const char *id) {
  Call *call = importer->call;
  if (!importer->cause || !query_int(call, SQL(lacks_cause), "k", id)) return true;
  if (!query_run(call, SQL(fill_session_cause), "kk", id, importer->cause)) return false;
  query_run(call, SQL(fill_request_causes), "kk", id, importer->cause);
  query_run(call, SQL(fill_senders), "kk", id, importer->cause);
  event_record(call, "set_cause", id, importer->cause);
  return true;
}

/* If the parent's own file has not been imported yet, the parent is created as an empty session. */
static void set_parent(const Store *store, const Ancestor *child, sqlite3_int64 time) {
  if (!create_session(store->importer, child->parent, time)) {
    query_run(store->call, SQL(date_unread_session), "kk", child->parent, FILE_TIME(time));
    if (!query_int(store->call, SQL(session_was_read), "k", child->parent))
      fill_cause(store->importer, child->parent);
  }
  query_run(store->call, SQL(set_session_parent), "kkk", child->id, child->parent, child->relation);
}

static void describe_session(const Store *store, const Session *session, bool is_new) {
  Call *call = store->call;
  const char *id = session->id;
  bool was_read = !is_new && query_int(call, SQL(session_was_read), "k", id);
  query_run(call, SQL(note_read_session), "kkkiib", id, store->importer->path,
            session->origin ? session->origin : session->parent, session->version.opening,
            session->version.revision, store->is_older);
  if (store->mends && session->origin) outdate_forks(store);
  if (store->is_older) return;
  if (session->title) query_run(call, SQL(title_session), "kkb", id, session->title, is_new);
  if (!store->rewrites) return;
  if (!is_new && session->time)
    query_run(call, SQL(date_session), "kkb", id, FILE_TIME(session->time), was_read);
  if (!session->parent) return;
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

/* Repairs the session, and those that it took rows from. */
static void relink_owners(const Store *store, const Owner *owners) {
  Names self = {0}, former = {0};
  bool shares = !store->rewrites, moved = store->mends;
  for (const Owner *owner = owners; owner; owner = owner->next) {
    shares |= owner->first != NULL;
    moved |= owner->ownership == SHARED && owner->last;
    if (owner->ownership == TAKEN) names_add(store->call, &former, owner->session);
    note_unsealed(store->importer, owner->session);
  }
  names_add(store->call, &self, store->session);
  if (shares) relink(store->importer, self, moved);
  relink_with_heirs(store->importer, former);
}

static void store_contents(Store *store, Arena *arena, Session *session, bool is_new) {
  Call *call = store->call;
  const Owner *owners = claims_resolve(arena, session, store->id_in_file), *own = owners;
  while (own && own->ownership != OWN) own = own->next;
  const Rollout *rollout = &session->rollout;
  if (!is_new && !(rollout->id && query_int(call, SQL(has_other_rollout), "kik", rollout->id,
                                            rollout->start, session->id)))
    store->rewrites &=
        (own ? own->messages : 0) >= query_int(call, SQL(count_messages), "k", session->id);
  const Message *first_new = session->messages;
  while (first_new && first_new->claim.owner) first_new = first_new->next;
  if (!call_ok(call) || (store->is_older && !first_new)) return;

  sqlite3_int64 clock = store->importer->clock;
  for (Message *message = session->messages; message; message = message->next)
    store_message(store, message);
  store_turns(store, session);
  for (const Response *whole = session->responses; whole; whole = whole->next) {
    for (const Response *part = whole; part; part = part->part) store_response(store, part);
  }
  if (store->rewrites || store->importer->clock > clock) {
    query_run(call, SQL(import_head_at), "kkkbbi", session->id, message_id(session->tip),
              FILE_TIME(session->tip ? session->tip->claim.time : 0), store->rewrites,
              store->continued, store->importer->clock);
  }
  if (store->importer->format == codex_format()) rollouts_note(store->importer, arena, session);
  relink_owners(store, owners);
  store_spawns(store, session);
  note_unsealed(store->importer, session->id);
}

static void read_stored_state(Store *store, const Session *session) {
  Call *call = store->call;
  store->is_older = query_int(call, SQL(is_older_version), "kii", session->id,
                              session->version.opening, session->version.revision);
  store->is_older |= query_int(call, SQL(is_older_rollout), "kii", session->rollout.id,
                               session->rollout.start, session->version.revision) != 0;
  store->continued = query_int(call, SQL(session_was_continued), "k", session->id);
  store->rewrites = !store->is_older && !session->is_aside &&
                    query_int(call, SQL(session_is_movable), "k", session->id);
}

/* Decides whether the session is mended. Its first file then takes a doubtful parent away, which
 * this returns. */
static const char *start_mending(Store *store, const Session *session) {
  Call *call = store->call;
  if (!store->rewrites) return NULL;
  const char *same_file =
      query_text(call, SQL(outdated_session), "ki", session->id, session->version.opening);
  store->mends = store->importer->is_outdated || (same_file && *same_file == '1');
  if (!store->mends || !same_file) return NULL;
  const char *parent =
      query_text(call, SQL(doubtful_parent), "kb", session->id, session->parent != NULL);
  if (!parent) return NULL;
  query_run(call, SQL(forget_parent), "k", session->id);
  query_run(call, SQL(forget_origin), "k", session->id);
  return parent;
}

/* Drops a session that earlier readers invented, unless it has come into use. */
static void drop_spare_session(Call *call, const char *id, bool was_read) {
  static const Sql steps[] = {SQL(keep_feed_clock), SQL(drop_tool_blocks),
                              SQL(drop_messages),   SQL(drop_session),
                              SQL(drop_head),       SQL(drop_imported_session)};
  if (!id || !query_int(call, SQL(is_spare_session), "kb", id, was_read)) return;
  for (size_t i = 0; i < COUNT(steps); i++) query_run(call, steps[i], "k", id);
}

/* A session of the app's own keeps its id, and a transcript with that id becomes "<format>/<id>".
 */
static void avoid_apps_id(const Importer *importer, Arena *arena, const char **id) {
  const char *other = *id ? id_within(arena, importer->format->name, *id) : NULL;
  if (other && query_int(importer->call, SQL(is_apps_session), "kk", *id, other)) *id = other;
}

static bool store_rows(Store *store, Transcript *transcript, Session *session) {
  Arena *arena = &transcript->arena;
  bool is_new = create_session(store->importer, session->id, session->time);
  if (!is_new) read_stored_state(store, session);
  if (!is_new && !fill_cause(store->importer, session->id)) {
    const char *why = store->continued ? "you have continued it" : "it is sealed";
    notice_add(transcript, transcript->line,
               arena_printf(arena, "has session \"%s\", which cannot be given a cause, for %s",
                            session->id, why));
  }
  if (!read_senders(store)) return false;
  const char *former_parent = is_new ? NULL : start_mending(store, session);
  if (!session->is_aside) describe_session(store, session, is_new);
  store_contents(store, arena, session, is_new);
  drop_spare_session(store->call, former_parent, false);
  return true;
}

bool store_session(Importer *importer, Transcript *transcript, Session *session) {
  Call *call = importer->call;
  Cleanup *mark = call->cleanups;
  Store store = {importer, call, .id_in_file = session->id, .rewrites = true};
  avoid_apps_id(importer, &transcript->arena, &session->id);
  avoid_apps_id(importer, &transcript->arena, &session->parent);
  for (Ancestor *ancestor = session->ancestors; ancestor; ancestor = ancestor->next) {
    avoid_apps_id(importer, &transcript->arena, &ancestor->id);
    avoid_apps_id(importer, &transcript->arena, &ancestor->parent);
  }
  store.session = session->id;
  bool exists = true;
  if (session->withdrawn) {
    drop_spare_session(call, session->id, true);
  } else if (session->messages || session->responses || session->turns || session->rollout.base) {
    exists = store_rows(&store, transcript, session);
  } else {
    store_spawns(&store, session);
  }
  call_unwind(call, mark);
  return exists;
}
