#include "conversation/conversation.h"

#include "forget/forget.h"
#include "schema/install.h"
#include "scope/directory.h"

/* Points the call at the database that the option names, or else at the one that has the session or
 * its parent. A second session of that id in main would hide the first. */
static void choose_database(Call *call, const Option *schema, const char *id, const char *parent) {
  options_use_schema(call, schema);
  if (schema->text || !call_ok(call)) return;
  if (!directory_locate(call, SQL(find_any_session), id) && parent) {
    directory_locate(call, SQL(find_any_session), parent);
  }
  /* An attached file of a newer format does not stop the work in main. */
  if (call->rc == SQLITE_ERROR) call_forgive(call);
}

static void session_function(Call *call, const Args *args) {
  enum { CAUSE, AGENT, PARENT, RELATION, TITLE, AT, TURN, TOOL_CALL, SCHEMA };
  Option options[] = {[CAUSE] = {.key = "cause"},   [AGENT] = {.key = "agent"},
                      [PARENT] = {.key = "parent"}, [RELATION] = {.key = "relation"},
                      [TITLE] = {.key = "title"},   [AT] = {.key = "at"},
                      [TURN] = {.key = "turn"},     [TOOL_CALL] = {.key = "tool_call"},
                      [SCHEMA] = {.key = "schema"}};
  const char *id = optional_text(call, arg_value(args, 0), "the session's id");
  if (!id) id = uuid_mint(call);
  options_read(call, arg_value(args, 1), options, COUNT(options));
  choose_database(call, &options[SCHEMA], id, options[PARENT].text);
  if (options[CAUSE].text && !*options[CAUSE].text) {
    call_error(call, "the cause is empty; give an actor, or null if it is unknown");
  }

  schema_require(call, PIECE(conversations));
  query_run(call, SQL(create_session), "ttttttttt", id, option_or_blank(&options[CAUSE]),
            options[AGENT].text, options[PARENT].text, options[RELATION].text, options[TITLE].text,
            option_or_blank(&options[AT]), option_or_blank(&options[TURN]),
            options[TOOL_CALL].text);
  return_text(args, id);
}

static void delete_session_function(Call *call, const Args *args) {
  const char *id = required_text(call, arg_value(args, 0), "the session");
  enum { ERASE, REASON, SCHEMA };
  Option options[] = {[ERASE] = {.key = "erase", .kind = OPTION_FLAG},
                      [REASON] = {.key = "reason"},
                      [SCHEMA] = {.key = "schema"}};
  options_read(call, arg_value(args, 1), options, COUNT(options));
  if (options[REASON].text && !options[ERASE].flag) {
    call_error(call, "option \"reason\" is for an erasure; give \"erase\" too, or leave it out");
  }
  choose_database(call, &options[SCHEMA], id, NULL);

  schema_require(call, PIECE(conversations));
  if (options[ERASE].flag) erase_session(call, id, options[REASON].text);
  int deleted = query_run(call, SQL(delete_session), "t", id);
  if (!deleted && !query_int(call, SQL(session_was_deleted), "t", id)) {
    call_error(call, "session \"%!.300s\" does not exist; see behalf_sessions", id);
  }
  sqlite3_result_int(args->context, deleted);
}

void session_register(Call *call) {
  static const Function functions[] = {
      {"behalf_session", "id [, options]", 1, 2, session_function, SQLITE_DIRECTONLY},
      {"behalf_delete_session", "id [, options]", 1, 2, delete_session_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
