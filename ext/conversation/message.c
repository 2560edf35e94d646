#include "conversation/conversation.h"

static void message_function(Call *call, const Args *args) {
  enum {
    ID,
    STATUS,
    TURN,
    SENDER,
    AFTER,
    MERGE,
    SENDER_KIND,
    PROVIDER_ID,
    TOOL_CALL_ID,
    FORMAT,
    CREATED_AT
  };
  Option options[] = {[ID] = {.key = "id"},
                      [STATUS] = {.key = "status"},
                      [TURN] = {.key = "turn"},
                      [SENDER] = {.key = "sender"},
                      [AFTER] = {.key = "after"},
                      [MERGE] = {.key = "merge", .kind = OPTION_FLAG},
                      [SENDER_KIND] = {.key = "sender_kind"},
                      [PROVIDER_ID] = {.key = "provider_id"},
                      [TOOL_CALL_ID] = {.key = "tool_call_id"},
                      [FORMAT] = {.key = "format"},
                      [CREATED_AT] = {.key = "created_at"}};
  const char *session = required_text(call, arg_value(args, 0), "the session");
  const char *role = required_text(call, arg_value(args, 1), "the role");
  options_read(call, arg_value(args, 3), options, COUNT(options));

  begin_write_in_session(call, session);
  return_text(args, announce(call, &(Announcement){.id = id_or_new(call, &options[ID]),
                                                   .session = session,
                                                   .role = role,
                                                   .content = arg_value(args, 2),
                                                   .turn = option_or_blank(&options[TURN]),
                                                   .sender = option_or_blank(&options[SENDER]),
                                                   .after = option_or_blank(&options[AFTER]),
                                                   .merge = options[MERGE].flag,
                                                   .sender_kind = options[SENDER_KIND].text,
                                                   .status = options[STATUS].text,
                                                   .provider_id = options[PROVIDER_ID].text,
                                                   .tool_call_id = options[TOOL_CALL_ID].text,
                                                   .format = options[FORMAT].text,
                                                   .created_at = options[CREATED_AT].text}));
}

static void tip_function(Call *call, const Args *args) {
  const char *session = required_text(call, arg_value(args, 0), "the session");
  begin_read(call, SQL(find_session), "session", session);
  return_text(args, query_text(call, SQL(tip), "t", session));
}

static void rewind_function(Call *call, const Args *args) {
  const char *session = required_text(call, arg_value(args, 0), "the session");
  const char *target = optional_text(call, arg_value(args, 1), "the message");
  begin_write_in_session(call, session);
  query_run(call, SQL(rewind), "tt", session, target);
  return_text(args, target);
}

static void close_calls_function(Call *call, const Args *args) {
  const char *session = required_text(call, arg_value(args, 0), "the session");
  const char *id = args->count > 1 ? required_text(call, args->values[1], "the call's id") : NULL;
  begin_write_in_session(call, session);
  query_run(call, SQL(note_first_open_call), "t", session);
  sqlite3_int64 open = query_int(call, SQL(count_open_calls), "tt", session, id);
  sqlite3_result_int64(args->context, open);
  if (open) query_run(call, SQL(close_calls), "tt", session, id);
}

void message_register(Call *call) {
  static const Function functions[] = {
      {"behalf_message", "session, role, content [, options]", 3, 4, message_function,
       SQLITE_DIRECTONLY},
      {"behalf_tip", "session", 1, 1, tip_function, SQLITE_DIRECTONLY},
      {"behalf_rewind", "session, message", 2, 2, rewind_function, SQLITE_DIRECTONLY},
      {"behalf_close_calls", "session [, call]", 1, 2, close_calls_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
