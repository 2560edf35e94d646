#include "conversation/conversation.h"

#include "undo/undo.h"

/* The options of any new turn. Those of a retry or an edit follow them. */
enum { TURN_ID, TURN_SUBMIT, TURN_AFTER, TURN_CREATED_AT, TURN_OPTIONS };

static void read_turn_options(Call *call, sqlite3_value *json, Option *options, size_t count) {
  static const char *const keys[] = {[TURN_ID] = "id",
                                     [TURN_SUBMIT] = "submit",
                                     [TURN_AFTER] = "after",
                                     [TURN_CREATED_AT] = "created_at"};
  for (size_t i = 0; i < COUNT(keys); i++) options[i] = (Option){.key = keys[i]};
  options_read(call, json, options, count);
}

/* Returns the turn's id from the function, and also as `*id`. Returns whether the turn is new. */
static bool start_turn(Call *call, const Args *args, const char *session, const char *parent,
                       const char *relation, const Option *options, const char **id) {
  if (parent) require_session(call, session); /* a turn outlives its session */
  *id = id_or_new(call, &options[TURN_ID]);
  bool is_new = query_run(call, SQL(start_turn), "ttttttt", *id, session, parent, relation,
                          options[TURN_SUBMIT].text, option_or_blank(&options[TURN_AFTER]),
                          options[TURN_CREATED_AT].text);
  explain_stale_tip(call, session, options[TURN_AFTER].text);
  if (!is_new)
    *id = query_text(call, SQL(started_turn), "ttt", *id, session, options[TURN_SUBMIT].text);
  return_text(args, *id);
  return is_new;
}

static void turn_function(Call *call, const Args *args) {
  Option options[TURN_OPTIONS];
  const char *session = required_text(call, arg_value(args, 0), "the session"), *id;
  read_turn_options(call, arg_value(args, 1), options, COUNT(options));
  begin_write_in_session(call, session);
  start_turn(call, args, session, NULL, NULL, options, &id);
}

static void retry_function(Call *call, const Args *args) {
  enum { UNDO = TURN_OPTIONS };
  Option options[] = {[UNDO] = {.key = "undo", .kind = OPTION_FLAG}};
  const char *parent = required_text(call, arg_value(args, 0), "the turn"), *id;
  read_turn_options(call, arg_value(args, 1), options, COUNT(options));
  const char *session = begin_write_in_turn(call, parent);
  if (!start_turn(call, args, session, parent, "retry", options, &id) || !options[UNDO].flag)
    return;

  enum { SUB_AGENT, ITS_TURN };
  sqlite3_stmt *live = query(call, SQL(live_sub_agent), "tt", session, parent);
  if (query_row(call, live)) {
    call_fail(
        call, SQLITE_CONSTRAINT,
        "the sub-agent \"%s\" of turn \"%s\" is still at work, and its later writes would stay; "
        "settle its turn \"%s\" first",
        query_column(call, live, SUB_AGENT), parent, query_column(call, live, ITS_TURN));
  }
  sqlite3_reset(live);
  undo_turn(call, parent, session);
}

static void edit_function(Call *call, const Args *args) {
  enum { MESSAGE = TURN_OPTIONS, SENDER, FORMAT };
  Option options[] = {
      [MESSAGE] = {.key = "message"}, [SENDER] = {.key = "sender"}, [FORMAT] = {.key = "format"}};
  const char *parent = required_text(call, arg_value(args, 0), "the turn"), *id;
  read_turn_options(call, arg_value(args, 2), options, COUNT(options));
  const char *session = begin_write_in_turn(call, parent);
  if (!start_turn(call, args, session, parent, "edit", options, &id)) return;

  const char *message = id_or_new(call, &options[MESSAGE]);
  if (query_int(call, SQL(message_exists), "t", message)) {
    call_fail(call, SQLITE_CONSTRAINT,
              "message \"%s\" exists, and an edit's prompt is new; use a new id", message);
  }
  announce(call, &(Announcement){.id = message,
                                 .session = session,
                                 .role = "user",
                                 .content = arg_value(args, 1),
                                 .turn = id,
                                 .sender = option_or_blank(&options[SENDER]),
                                 .after = "",
                                 .format = options[FORMAT].text,
                                 .created_at = options[TURN_CREATED_AT].text});
}

static void phase_function(Call *call, const Args *args) {
  const char *id = required_text(call, arg_value(args, 0), "the turn");
  const char *reported = required_text(call, arg_value(args, 1), "the phase");
  begin_write_in_turn(call, id);
  query_run(call, SQL(report_phase), "tt", id, reported);
  return_text(args, query_text(call, SQL(turn_phase), "t", id));
}

static void settle_function(Call *call, const Args *args) {
  const char *id = required_text(call, arg_value(args, 0), "the turn");
  const char *outcome = optional_text(call, arg_value(args, 1), "the outcome");
  begin_write_in_turn(call, id);
  query_run(call, SQL(settle_turn), "tt", id, outcome ? outcome : "completed");
  return_text(args, query_text(call, SQL(turn_outcome), "t", id));
}

void turn_register(Call *call) {
  static const Function functions[] = {
      {"behalf_turn", "session [, options]", 1, 2, turn_function, SQLITE_DIRECTONLY},
      {"behalf_retry", "turn [, options]", 1, 2, retry_function, SQLITE_DIRECTONLY},
      {"behalf_edit", "turn, content [, options]", 2, 3, edit_function, SQLITE_DIRECTONLY},
      {"behalf_phase", "turn, phase", 2, 2, phase_function, SQLITE_DIRECTONLY},
      {"behalf_settle", "turn [, outcome]", 1, 2, settle_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
