#include "query/functions.h"

#include "capture/replay.h"
#include "capture/subject.h"
#include "query/prompts.h"

typedef struct WhyStep {
  const char *kind, *id, *summary;
  sqlite3_int64 seq;  /* the id of a change */
  sqlite3_value *key; /* the id of a message in the app's table */
  struct WhyStep *next;
} WhyStep;

typedef struct Why {
  const char *table;
  Subject *subject;
  Replay *replay; /* NULL, like `live`, if the table is gone */
  sqlite3_stmt *live, *turn, *output;
  const PromptTable *prompt_tables;
  WhyStep *steps, **link; /* those not yet returned */
  int number;
  sqlite3_int64 seq; /* of the change that is being explained */
  bool absent;       /* no live row has the key */
  bool never_set;    /* the cell is as its column's addition left it, so no change explains it */
} Why;

/* Finds a cycle in a chain of ids, as Brent does. */
typedef struct Chain {
  const char *mark;
  sqlite3_int64 length;
} Chain;

static void chain_visit(Call *call, Chain *chain, const char *kind, const char *id) {
  if (chain->mark && strcmp(chain->mark, id) == 0) {
    call_error(call, "%s %Q is in a cycle of parents; the file is damaged", kind, id);
  }
  if ((chain->length & (chain->length + 1)) == 0) chain->mark = id;
  chain->length++;
}

/* A summary quotes stored text, which can hold any bytes. So can a JSON string once it is decoded,
 * if it has an escape for half of a surrogate pair. What is not UTF-8 becomes U+FFFD. */
static const char *as_utf8(Call *call, const char *text) {
  if (!text) return NULL;
  sqlite3_str *out = sqlite3_str_new(call->db);
  while (*text) {
    long code = utf8_read(&text);
    char bytes[4];
    sqlite3_str_append(out, bytes, (int)(utf8_write(bytes, code < 0 ? 0xFFFD : code) - bytes));
  }
  return call_take(call, out);
}

static WhyStep *add_step(Call *call, Why *why, const char *kind, const char *id,
                         const char *summary) {
  WhyStep *step = call_alloc(call, sizeof *step);
  if (!step) return NULL;
  *step = (WhyStep){.kind = kind, .id = id, .summary = as_utf8(call, summary)};
  *why->link = step;
  why->link = &step->next;
  return step;
}

/* What to say of an id that our tables do not have. Only the first of a chain can be the app's. */
static const char *absence(const Chain *chain) {
  return chain->length > 1 ? "It is missing from the file" : "An id that the app keeps elsewhere";
}

static void add_prompts_of_app(Call *call, Why *why, const char *turn, const char *session) {
  for (const Prompt *prompt = prompts_find(call, why->prompt_tables, turn, session, why->seq);
       prompt; prompt = prompt->next) {
    WhyStep *step = add_step(call, why, "message", NULL,
                             query_text(call, SQL(why_prompt), "tttt", prompt->table, prompt->words,
                                        prompt->absence, prompt->caveat));
    if (step) step->key = prompt->key;
  }
}

/* Adds a turn and its prompt, and then the turns that it retried or edited. A retry has its
 * parent's prompt, so that is told once. Returns the turn's session. */
static const char *add_turn(Call *call, Why *why, const char *turn, const char *session) {
  enum { SUMMARY, PROMPT, PROMPT_SUMMARY, PARENT, IS_RETRY, SESSION };
  sqlite3_stmt *stmt = why->turn;
  Chain chain = {0};
  for (bool told = false; turn && call_ok(call);) {
    chain_visit(call, &chain, "turn", turn);
    query_bind(call, stmt, "tti", turn, session, why->seq);
    if (!query_row(call, stmt)) {
      add_step(call, why, "turn", turn, absence(&chain));
      add_prompts_of_app(call, why, turn, session);
      break;
    }
    add_step(call, why, "turn", turn, query_column(call, stmt, SUMMARY));
    const char *prompt = query_column(call, stmt, PROMPT);
    if (prompt && !told) {
      add_step(call, why, "message", prompt, query_column(call, stmt, PROMPT_SUMMARY));
    }
    told = sqlite3_column_int(stmt, IS_RETRY);
    session = query_column(call, stmt, SESSION);
    if (!prompt) add_prompts_of_app(call, why, turn, session);
    turn = query_column(call, stmt, PARENT);
  }
  return session;
}

/* Adds a session, and each one before it, with the turn that spawned the next. */
static void add_sessions(Call *call, Why *why, const char *session) {
  enum { SUMMARY, PARENT, SPAWNING_TURN };
  sqlite3_stmt *stmt = query(call, SQL(why_session), "");
  Chain chain = {0};
  while (session && call_ok(call)) {
    chain_visit(call, &chain, "session", session);
    query_bind(call, stmt, "t", session);
    bool ours = query_row(call, stmt);
    add_step(call, why, "session", session,
             ours ? query_column(call, stmt, SUMMARY) : absence(&chain));
    if (!ours) break;
    session = query_column(call, stmt, PARENT);
    add_turn(call, why, query_column(call, stmt, SPAWNING_TURN), session);
  }
}

/* Adds a tool call. If just one recorded call fits, it supplies what the scope left out. */
static void add_tool_call(Call *call, Why *why, const char *id, const char **session,
                          const char **turn) {
  enum { SUMMARY, SESSION, TURN };
  sqlite3_stmt *fits = query(call, SQL(why_call), "ttt", id, *session, *turn);
  const char *summary = "No recorded message has this call";
  if (query_row(call, fits)) {
    const char *its_session = query_column(call, fits, SESSION),
               *its_turn = query_column(call, fits, TURN);
    summary = query_column(call, fits, SUMMARY);
    if (query_row(call, fits)) {
      summary = "Several recorded calls have this id, and it is unknown which made the change";
    } else if (!*turn) {
      *session = its_session;
      *turn = its_turn;
    }
  }
  add_step(call, why, "tool_call", id, summary);
}

static void add_chain(Call *call, Why *why, sqlite3_int64 seq, const char *column) {
  enum { SUMMARY, SESSION, TURN, CAUSE, TOOL_CALL, APPROVER };
  sqlite3_stmt *change =
      query(call, SQL(why_change), "itib", seq, column, why->subject->table_id, why->absent);
  if (!query_row(call, change)) return;
  WhyStep *step = add_step(call, why, "change", NULL, query_column(call, change, SUMMARY));
  if (step) step->seq = seq;
  why->seq = seq;
  const char *session = query_column(call, change, SESSION),
             *turn = query_column(call, change, TURN), *cause = query_column(call, change, CAUSE),
             *tool_call = query_column(call, change, TOOL_CALL);
  const char *approver = query_column(call, change, APPROVER);
  if (approver)
    add_step(call, why, "approval", approver, query_text(call, SQL(why_approval), "t", approver));
  if (tool_call) add_tool_call(call, why, tool_call, &session, &turn);
  add_sessions(call, why, add_turn(call, why, turn, session));
  if (cause) add_step(call, why, "actor", cause, query_text(call, SQL(why_actor), "t", cause));
}

/* The index of a column that history has. */
static int logged_column(Call *call, const Tracking *tracking, const char *name) {
  const Table *table = tracking->table;
  int index = table_column_index(table, name);
  if (index < 0) {
    call_error(call, "\"%s\" has no column \"%!.300s\"; check its name", table->name, name);
  } else if (!registry_is_logged(tracking, index)) {
    call_error(call, "column \"%s\" of \"%s\" is %s, and has no history; ask about another", name,
               table->name, table->columns[index].generated ? "generated" : "excluded");
  }
  return index;
}

static bool is_explained(const Replay *replay, int index) {
  return !replay->cells[index].differs && replay->tracking->places[index].open;
}

static bool row_is_explained(const Replay *replay) {
  for (int i = 0; i < replay->tracking->table->column_count; i++) {
    if (registry_is_logged(replay->tracking, i) && !is_explained(replay, i)) return false;
  }
  return replay->alive;
}

/* The change that explains a cell, or else the row; 0 if the live row is not as history has it,
 * or if the cell was never set. */
static sqlite3_int64 find_change(Call *call, Why *why, sqlite3_value *given, const char *column) {
  const Subject *subject = why->subject;
  if (column && !subject->tracking) {
    call_error(call, "\"%s\" is gone, so it has no cells; ask about the row, or see behalf_history",
               why->table);
    return 0;
  }
  int index = column ? logged_column(call, subject->tracking, column) : -1;
  sqlite3_value *key = key_resolve(call, subject->keys, given, KEY_OF_LIVE_ROW);
  if (why->live) {
    query_bind(call, why->live, "v", key);
    if (call_ok(call)) why->replay->only = index;
    why->absent = !replay_next(call, why->replay, why->live);
    if (!why->absent) {
      const Replay *replay = why->replay;
      if (!(index >= 0 ? is_explained(replay, index) : row_is_explained(replay))) return 0;
      if (index >= 0) {
        why->never_set = replay->cells[index].never_set;
        return replay->cells[index].changed_at;
      }
    } else {
      key = key_resolve(call, subject->keys, given, KEY_OF_ANY_ROW);
      if (query_int(call, SQL(key_is_alive), "iv", subject->table_id, key)) return 0;
    }
  }
  sqlite3_int64 seq = query_int(call, SQL(last_change_of_key), "iv", subject->table_id, key);
  if (!seq) {
    call_error(call, "\"%s\" has no row %!.200s, now or in history; check its key", why->table,
               value_quoted(call, given));
  }
  return seq;
}

static void *prepare_why(Call *call, const char *table) {
  Why *why = call_alloc(call, sizeof *why);
  Subject *subject = subject_open(call, table);
  if (!why || !subject) return NULL;
  why->table = table;
  why->subject = subject;
  why->turn = query(call, SQL(why_turn), "");
  why->prompt_tables = prompt_tables(call);
  why->output = query(call, SQL(why_step), "");
  if (subject->tracking) {
    why->replay = replay_new(call, subject->tracking, subject->description);
    why->live = query_for(call, SQL(live_row), subject->description);
  }
  return why;
}

static bool refill_why(Call *call, void *state) {
  Why *why = state;
  const WhyStep *step = why->steps;
  if (!step) return false;
  why->steps = step->next;
  query_bind(call, why->output, "bttt", ++why->number, step->kind, step->id, step->summary);
  if (step->seq) call_check(call, sqlite3_bind_int64(why->output, 3, step->seq));
  if (step->key) query_bind_value(call, why->output, 3, step->key);
  return call_ok(call);
}

static sqlite3_stmt *start_why(Call *call, void *state, sqlite3_value **args) {
  Why *why = state;
  why->steps = NULL;
  why->link = &why->steps;
  why->number = 0;
  why->never_set = false;
  if (sqlite3_value_type(args[1]) == SQLITE_NULL) return NULL;
  const char *column = optional_text(call, args[2], "the column");
  sqlite3_int64 seq = find_change(call, why, args[1], column);
  if (seq) {
    add_chain(call, why, seq, column);
  } else {
    add_step(call, why, "change", NULL,
             why->never_set ? "No change has set it since the column was added"
                            : "It was written without being recorded; see behalf_check");
  }
  return refill_why(call, why) ? why->output : NULL;
}

static const RowSource why_source = {.name = "behalf_why",
                                     .columns = SQL(why_columns),
                                     .args = {"table", "key", "column"},
                                     .required_args = 2,
                                     .prepare = prepare_why,
                                     .start = start_why,
                                     .refill = refill_why};

void why_register(Call *call) {
  rows_register(call, &why_source);
}
