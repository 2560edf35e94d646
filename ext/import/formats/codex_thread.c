/* Few Codex items have an id, and no count does. A fork copies them with new times, and may leave
 * some out. So we derive an id from what a copy keeps: the thread's root ancestor, the content, the
 * turn's id, and how often that combination has come before. A thread and its forks then give their
 * common history the same ids, whichever is imported first. */

#include "import/formats/codex.h"

typedef struct Thread {
  Transcript *transcript;
  Arena *arena;
  const CodexFile *file;
  Branch branch;
  const char *root;  /* the furthest ancestor that is known */
  const char *words; /* of the latest prompt */
  sqlite3_uint64 id_seed, usage_chain;
  Map repeats, messages, turns, responses;
  Turn *live;          /* the latest turn that has not been rolled back */
  Turn *superseded;    /* the rolled-back turn that the next turn replaces */
  const char *turn_id; /* of the latest turn, if an event gave it */
  bool turn_is_open;
  enum { BY_COUNTS, AWAITING_REPORT, BY_REPORTS } usage;
} Thread;

static const char *derive_id(Thread *thread, sqlite3_uint64 hash) {
  hash = hash_number(thread->id_seed, hash);
  sqlite3_uint64 *seen = map_get_hash(&thread->repeats, hash);
  if (!seen && (seen = arena_alloc(thread->arena, sizeof *seen)))
    map_put_hash(thread->arena, &thread->repeats, hash, seen);
  return id_of_hash(thread->arena, hash_number(hash, seen ? (*seen)++ : 0));
}

/* Marks the user items that a person typed. Such an item is repeated by an ENTRY_TYPED, before or
 * after it. If the two are adjacent, the item may have more text than the event. */
static void confirm_typed(CodexEntry *entries) {
  CodexEntry *item = NULL, *event = NULL, *previous = NULL;
  for (CodexEntry *entry = entries; entry; previous = entry, entry = entry->next) {
    if (!entry->words) continue;
    *(entry->kind == ENTRY_TYPED ? &event : &item) = entry;
    if (!item || !event) continue;
    bool adjacent = previous == item || previous == event;
    if (adjacent ? strstr(item->words, event->words) != NULL
                 : strcmp(item->words, event->words) == 0) {
      item->confirmed = true;
      item = event = NULL;
    }
  }
}

static void start_codex_turn(Thread *thread, const char *id, sqlite3_int64 time) {
  if (map_get(&thread->turns, id)) id = derive_id(thread, hash_text(0, text_of(id)));
  Turn *turn = branch_start_turn(thread->transcript, &thread->branch, id, time);
  map_put(thread->arena, &thread->turns, id, turn);
  turn_derive(turn, thread->superseded);
  thread->superseded = NULL;
  if (turn) turn->previous = thread->live;
  thread->live = turn;
}

static void play_start(Thread *thread, const CodexEntry *entry) {
  const char *id = entry->id ? entry->id : derive_id(thread, ENTRY_START);
  Turn *turn = thread->branch.turn;
  /* If the prompt came just before this event, it has started the turn already. */
  if (turn && !thread->turn_is_open && turn->prompt == thread->branch.tip &&
      !map_get(&thread->turns, id)) {
    turn->claim.id = id;
    map_put(thread->arena, &thread->turns, id, turn);
  } else {
    start_codex_turn(thread, id, entry->time);
  }
  thread->turn_id = entry->id;
  thread->turn_is_open = true;
}

static void end_turn(Thread *thread, const char *outcome, sqlite3_int64 time) {
  Turn *turn = thread->branch.turn;
  if (turn && outcome) turn->outcome = outcome;
  if (turn && time > turn->end_time) turn->end_time = time;
  thread->branch.turn = NULL;
  thread->turn_is_open = false;
}

/* The rolled-back messages and their usage are kept. Only the tip moves back. */
static void play_rollback(Thread *thread, sqlite3_int64 turns) {
  end_turn(thread, NULL, 0);
  for (; turns > 0 && thread->live; thread->live = thread->live->previous) {
    thread->superseded = thread->live;
    thread->branch.session->tip = thread->branch.tip = thread->superseded->after;
    turns -= thread->superseded->prompt != NULL;
  }
}

/* A gateway may give every response the same ids. A copy keeps its turn's id, so an id that the
 * thread or a relative has stored in another turn is not that of a copy. */
static const char *id_in_turn(Thread *thread, const char *id) {
  const CodexFile *file = thread->file;
  if (!thread->turn_is_open || !thread->turn_id || !(file->paginated || file->parent)) return id;
  const char *turn = thread->branch.turn ? thread->branch.turn->claim.id : "";
  if (!query_int(thread->arena->call, SQL(id_is_in_other_turn), "kkkk", id,
                 thread->branch.session->id, turn, thread->root))
    return id;
  return id_of_hash(thread->arena, hash_text(hash_text(0, text_of(turn)), text_of(id)));
}

static void play_item(Thread *thread, const CodexEntry *entry) {
  Message *message = entry->message;
  Claim *claim = &message->claim;
  claim->ambiguous = claim->id || !thread->turn_is_open || !thread->turn_id;
  if (claim->id) {
    const Message *known = map_get(&thread->messages, claim->id);
    if (known && text_equal(known->content.text, message->content.text)) return;
    if (!known) map_put(thread->arena, &thread->messages, claim->id, message);
    claim->id =
        known ? derive_id(thread, hash_text(0, text_of(claim->id))) : id_in_turn(thread, claim->id);
  } else {
    const char *turn = thread->turn_id ? thread->turn_id : "";
    claim->id = derive_id(thread, hash_text(entry->hash, text_of(turn)));
  }

  if (entry->words) thread->words = entry->words;
  if (entry->confirmed || (entry->words && !thread->file->marks_typed)) {
    if (entry->words) message->author = thread->file->delegated ? BY_AGENT : BY_PERSON;
    if (!thread->turn_is_open) {
      start_codex_turn(thread, claim->id, claim->time);
      thread->turn_id = NULL;
    }
    Turn *turn = thread->branch.turn;
    if (turn && !turn->prompt) {
      turn->prompt = message;
      turn_derive(turn, turn->parent);
    }
  }
  branch_append(&thread->branch, message);
  /* An open turn is not complete until its ENTRY_END, even if it has a reply. */
  if (thread->turn_is_open && message->turn) message->turn->answered = false;
}

static void add_response(Thread *thread, const CodexEntry *entry, const char *id, bool withdrawn) {
  Response *response = arena_clone(thread->arena, entry->usage, sizeof *response);
  if (!response) return;
  response_add(thread->branch.session, response, id, entry->time);
  response->claim.ambiguous = entry->id || !thread->turn_id;
  response->withdrawn = withdrawn;
  response->turn = thread->live;
}

/* A first count's hash says nothing of its tokens, so with no turn id the release gave the first
 * counts of all related threads the id `former`, and merged them. A row that it stored rightly
 * keeps that id. Any other is withdrawn, and the count gets an id from its tokens and prompt. */
static const char *id_of_first_count(Thread *thread, const CodexEntry *entry, const char *former) {
  Call *call = thread->arena->call;
  const sqlite3_int64 *tokens = entry->usage->tokens;
  sqlite3_stmt *row = query(call, SQL(former_count), "kkbiii", former, thread->branch.session->id,
                            thread->file->says_copied, tokens[TOKENS_INPUT], tokens[TOKENS_OUTPUT],
                            tokens[TOKENS_CACHE_READ]);
  const char *stored = query_row(call, row) ? query_column(call, row, 0) : NULL;
  bool stands = stored && sqlite3_column_int(row, 1);
  sqlite3_reset(row);
  if (stands) return stored;
  entry->usage->former_id = former;
  if (stored) add_response(thread, entry, stored, true);
  sqlite3_uint64 hash = hash_text(hash_text(0, text_of(former)), text_of(thread->words));
  for (int kind = TOKENS_INPUT; kind <= TOKENS_CACHE_READ; kind++)
    hash = hash_number(hash, (sqlite3_uint64)tokens[kind]);
  return id_of_hash(thread->arena, hash);
}

/* Two different responses can have equal counts. So a count's id also depends on its turn's id, or,
 * if the turn has no id, on all the counts before it. A report repeats an earlier one only if its
 * turn and its counts are the same, as well as its id. */
static void play_usage(Thread *thread, const CodexEntry *entry) {
  if (entry->kind == ENTRY_REPORT) thread->usage = BY_REPORTS;
  if (entry->kind == ENTRY_COUNT && thread->usage == BY_REPORTS) return;
  thread->usage_chain = hash_number(thread->usage_chain, entry->hash);
  sqlite3_uint64 hash = hash_text(entry->hash, text_of(thread->turn_id ? thread->turn_id : ""));
  const char *id = entry->usage->former_id = entry->id;
  if (id) {
    const char *whole = id_of_hash(thread->arena, hash_text(hash, text_of(id)));
    if (map_get(&thread->responses, whole)) return;
    id = map_get(&thread->responses, id) ? whole : id_in_turn(thread, id);
    map_put(thread->arena, &thread->responses, whole, thread);
    map_put(thread->arena, &thread->responses, entry->id, thread);
  } else {
    id = derive_id(thread, thread->turn_id ? hash : thread->usage_chain);
    if (entry->is_first && !thread->turn_id) id = id_of_first_count(thread, entry, id);
  }
  add_response(thread, entry, id, thread->usage == AWAITING_REPORT);
}

/* The start of the first turn that has a report. From there on, counts only repeat reports. */
static const CodexEntry *first_reported_turn(const CodexEntry *entries) {
  const CodexEntry *start = entries;
  for (const CodexEntry *entry = entries; entry; entry = entry->next) {
    if (entry->kind == ENTRY_START) start = entry;
    if (entry->kind == ENTRY_REPORT) return start;
  }
  return NULL;
}

/* The seed of the thread's derived ids. */
static sqlite3_uint64 id_seed_of(const CodexFile *file, const char *id, const char *root) {
  sqlite3_uint64 id_seed = hash_text(0, text_of(file->base && !file->parent ? file->base : root));
  /* A file that goes on from another without copying it needs ids of its own. */
  if (file->continues_from < 0 && file->first_own_line < 0) return id_seed;
  return hash_text(hash_number(id_seed, (sqlite3_uint64)file->continues_from), text_of(id));
}

/* The name of a thread's later file has the rollout's id after an underscore. A sub-agent inherits
 * no messages, so it has no base. */
static Rollout rollout_of(Transcript *transcript, const CodexFile *file) {
  const char *suffix = transcript->stem ? strrchr(transcript->stem, '_') : NULL;
  const char *id = suffix ? arena_printf(&transcript->arena, "%.36s", suffix + 1) : "";
  bool spawned = same_id(file->relation, "spawn");
  return (Rollout){id_is_uuid(id) ? id : file->id, spawned ? NULL : file->base,
                   file->continues_from};
}

void codex_finish(Transcript *transcript, void *state) {
  CodexFile *file = state;
  Arena *arena = &transcript->arena;
  if (!file->id && !file->entries) return;
  const char *id = file->id           ? file->id
                   : transcript->stem ? transcript->stem
                                      : id_of_hash(arena, (sqlite3_uint64)file->entries->time);
  Session *session = session_add(transcript, id);
  if (!session) return;
  session->title = file->title;
  session->time = file->time;
  if (session_descend(session, file->parent, file->relation, file->says_copied))
    session->ancestors = file->ancestors;
  if (file->paginated) session->rollout = rollout_of(transcript, file);

  /* The database may know an earlier root than the file. */
  const char *root =
      file->parent ? query_text(arena->call, SQL(root_session), "k", file->root) : NULL;
  if (!root) root = file->root ? file->root : id;
  Thread thread = {transcript, arena, file, .branch.session = session, .root = root, .words = ""};
  thread.id_seed = id_seed_of(file, id, root);
  const CodexEntry *reported = first_reported_turn(file->entries);
  confirm_typed(file->entries);
  for (CodexEntry *entry = file->entries; entry && call_ok(arena->call); entry = entry->next) {
    if (entry == reported) thread.usage = AWAITING_REPORT;
    if (entry->kind == ENTRY_ITEM) play_item(&thread, entry);
    if (entry->kind == ENTRY_START) play_start(&thread, entry);
    if (entry->kind == ENTRY_END) end_turn(&thread, entry->outcome, entry->time);
    if (entry->kind == ENTRY_ROLLBACK) play_rollback(&thread, entry->turns);
    if (entry->usage) play_usage(&thread, entry);
  }
}
