#include "query/why.h"

#include <string.h>

#include "base/function.h"
#include "base/query.h"
#include "capture/replay.h"
#include "query/subject.h"

typedef struct Step {
  const char *kind, *id, *summary;
  sqlite3_int64 seq; /* the id of a change */
  struct Step *next;
} Step;

typedef struct Why {
  Subject *subject;
  Replay *replay; /* NULL, like `live`, if the table is gone */
  sqlite3_stmt *live, *turn, *output;
  Step *steps, **link; /* those not yet returned */
  int number;
} Why;

/* Finds a cycle in a chain of ids, as Brent does. */
typedef struct Chain {
  const char *mark;
  sqlite3_int64 length;
} Chain;

static void chain_visit(Call *call, Chain *chain, const char *kind, const char *id) {
  if (chain->mark && strcmp(chain->mark, id) == 0) {
    call_fail(call, SQLITE_ERROR, "%s %Q is in a cycle of parents; the file is damaged", kind, id);
  }
  if ((chain->length & (chain->length + 1)) == 0) chain->mark = id;
  chain->length++;
}

static Step *add_step(Call *call, Why *why, const char *kind, const char *id, const char *summary) {
  Step *step = call_alloc(call, sizeof *step);
  if (!step) return NULL;
  *step = (Step){.kind = kind, .id = id, .summary = summary};
  *why->link = step;
  why->link = &step->next;
  return step;
}

static const char NOT_OURS[] = "An id that the app keeps elsewhere";

/* Adds a turn and its prompt, and then the turns that it retried or edited. A retry has its
 * parent's prompt, so that is told once. Returns the turn's session. */
static const char *add_turn(Call *call, Why *why, const char *turn, const char *session) {
  enum { SUMMARY, PROMPT, PROMPT_SUMMARY, PARENT, IS_RETRY, SESSION };
  sqlite3_stmt *stmt = why->turn;
  Chain chain = {0};
  for (bool told = false; turn && call_ok(call);) {
    chain_visit(call, &chain, "turn", turn);
    query_bind(call, stmt, "tt", turn, session);
    if (!query_row(call, stmt)) {
      add_step(call, why, "turn", turn,
               chain.length > 1 ? "It is missing from the file" : NOT_OURS);
      break;
    }
    add_step(call, why, "turn", turn, query_column(call, stmt, SUMMARY));
    const char *prompt = query_column(call, stmt, PROMPT);
    if (prompt && !told)
      add_step(call, why, "message", prompt, query_column(call, stmt, PROMPT_SUMMARY));
    told = sqlite3_column_int(stmt, IS_RETRY);
    session = query_column(call, stmt, SESSION);
    turn = query_column(call, stmt, PARENT);
  }
  return session;
}

/* Adds a session, and each one before it, with the turn that spawned the next. */
static void add_sessions(Call *call, Why *why, const char *session) {
  enum { SUMMARY, PARENT, SPAWNING_TURN };
  sqlite3_stmt *stmt = query(call, "why_session", "");
  Chain chain = {0};
  while (session && call_ok(call)) {
    chain_visit(call, &chain, "session", session);
    query_bind(call, stmt, "t", session);
    bool ours = query_row(call, stmt);
    add_step(call, why, "session", session, ours ? query_column(call, stmt, SUMMARY) : NOT_OURS);
    if (!ours) break;
    session = query_column(call, stmt, PARENT);
    add_turn(call, why, query_column(call, stmt, SPAWNING_TURN), session);
  }
}

static void add_chain(Call *call, Why *why, sqlite3_int64 seq, const char *column) {
  enum { SUMMARY, SESSION, TURN, CAUSE };
  sqlite3_stmt *change = query(call, "why_change", "it", seq, column);
  if (!query_row(call, change)) return;
  Step *step = add_step(call, why, "change", NULL, query_column(call, change, SUMMARY));
  if (step) step->seq = seq;
  const char *session = query_column(call, change, SESSION),
             *cause = query_column(call, change, CAUSE);
  add_sessions(call, why, add_turn(call, why, query_column(call, change, TURN), session));
  if (cause) add_step(call, why, "actor", cause, query_text(call, "why_actor", "t", cause));
}

/* The index of a column that history has. */
static int logged_column(Call *call, const Tracking *tracking, const char *name) {
  const Table *table = tracking->table;
  for (int i = 0; i < table->column_count; i++) {
    if (sqlite3_stricmp(table->columns[i].name, name) != 0) continue;
    if (registry_is_logged(tracking, i)) return i;
    call_fail(call, SQLITE_ERROR,
              "column \"%s\" of \"%s\" is %s, and has no history; ask about another", name,
              table->name, table->columns[i].generated ? "generated" : "excluded");
  }
  call_fail(call, SQLITE_ERROR, "\"%s\" has no column \"%!.300s\"; check its name", table->name,
            name);
  return 0;
}

/* The change that explains a cell, or else the row; 0 if the live row is not as history has it. */
static sqlite3_int64 find_change(Call *call, Why *why, sqlite3_value *given, const char *column) {
  const Subject *subject = why->subject;
  int index = column && subject->tracking ? logged_column(call, subject->tracking, column) : -1;
  sqlite3_value *key = key_resolve(call, subject->keys, given, KEY_OF_LIVE_ROW);
  if (why->live) query_bind(call, why->live, "v", key);
  if (why->live && replay_next(call, why->replay, why->live)) {
    const Cell *cell = index < 0 ? NULL : &why->replay->cells[index];
    if (cell) return cell->differs || !subject->tracking->places[index].open ? 0 : cell->changed_at;
    if (!why->replay->alive) return 0;
  }
  sqlite3_int64 seq = query_int(call, "last_change_of_key", "iv", subject->table_id, key);
  if (!seq) {
    call_fail(call, SQLITE_ERROR, "the table has no row %!.200s, and never had; check its key",
              query_text(call, "quote_value", "v", given));
  }
  return seq;
}

static void *prepare(Call *call, const char *table) {
  Why *why = call_alloc(call, sizeof *why);
  Subject *subject = subject_open(call, table);
  if (!why || !subject) return NULL;
  why->subject = subject;
  why->turn = query(call, "why_turn", "");
  why->output = query(call, "why_step", "");
  if (subject->tracking) {
    why->replay = replay_new(call, subject->tracking, subject->description);
    why->live = query_for(call, "live_row", subject->description);
  }
  return why;
}

static bool refill(Call *call, void *state) {
  Why *why = state;
  const Step *step = why->steps;
  if (!step) return false;
  why->steps = step->next;
  query_bind(call, why->output, "bttt", ++why->number, step->kind, step->id, step->summary);
  if (step->seq) call_check(call, sqlite3_bind_int64(why->output, 3, step->seq));
  return call_ok(call);
}

static sqlite3_stmt *start(Call *call, void *state, sqlite3_value **args) {
  Why *why = state;
  why->steps = NULL;
  why->link = &why->steps;
  why->number = 0;
  if (sqlite3_value_type(args[1]) == SQLITE_NULL) return NULL;
  const char *column = optional_text(call, args[2], "the column");
  sqlite3_int64 seq = find_change(call, why, args[1], column);
  if (seq) {
    add_chain(call, why, seq, column);
  } else {
    add_step(call, why, "change", NULL, "It was written without being recorded; see behalf_check");
  }
  return refill(call, why) ? why->output : NULL;
}

const RowSource why_source = {.name = "behalf_why",
                              .columns = "why_columns",
                              .args = {"table", "key", "column"},
                              .required_args = 2,
                              .prepare = prepare,
                              .start = start,
                              .refill = refill};
