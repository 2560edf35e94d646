#include "scope/scope.h"

#include <stdlib.h>

#include "scope/directory.h"
#include "scope/stack.h"

static void scope_line(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc, (void)argv;
  const Connection *conn = sqlite3_user_data(context);
  scopes_return_line(conn->scopes, context, false);
}

static void whole_scope_line(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc, (void)argv;
  const Connection *conn = sqlite3_user_data(context);
  scopes_return_line(conn->scopes, context, true);
}

static void scope_opening(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc, (void)argv;
  const Connection *conn = sqlite3_user_data(context);
  scopes_return_opening(conn->scopes, context);
}

static void overload(Call *call, const char *name,
                     void (*function)(sqlite3_context *, int, sqlite3_value **)) {
  if (!call_ok(call)) return;
  call_check(call, sqlite3_create_function_v2(call->db, name, 0, SQLITE_UTF8 | SQLITE_INNOCUOUS,
                                              connection_retain(call->conn), function, NULL, NULL,
                                              connection_release));
}

/* Statements that were prepared before the load must see the scope too. Setting a flag pragma
 * expires every statement, even if its value stays the same. */
static void expire_statements(Call *call) {
  int present = pragma_number(call, "recursive_triggers");
  query_script(call, call_printf(call, "PRAGMA recursive_triggers = %d", present));
}

void scope_publish(Call *call) {
  overload(call, "char", scope_opening);
  overload(call, "strftime", whole_scope_line);
  overload(call, "printf", scope_line);
  expire_statements(call);
  watch_register(call);
}

/* Recent versions of SQLite read the file to prepare any SELECT, and it may be locked, or
 * encrypted. So that is left for a build that has no PRAGMA module_list. */
bool scope_is_published(Call *call) {
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *modules = query_sql(call, "PRAGMA module_list");
  bool found = sqlite3_column_count(modules) == 0 &&
               query_row(call, query_for(call, SQL(has_extension), NULL));
  while (!found && query_row(call, modules)) {
    found = sqlite3_stricmp(query_column(call, modules, 0), WATCH_MODULE) == 0;
  }
  call_unwind(call, mark);
  return found;
}

static void check_intent(Call *call, const char *intent) {
  if (!intent || !*intent || strcmp(intent, "move") == 0) return;
  call_fail(call, SQLITE_CONSTRAINT, "intent \"%!.80s\" is unknown; give \"move\" or leave it out",
            intent);
}

static void open_scope(Call *call, const Args *args, const char *const fields[SCOPE_FIELDS]) {
  check_intent(call, fields[SCOPE_INTENT]);
  bool in_transaction = !sqlite3_get_autocommit(call->db);
  if (in_transaction) watch_transaction(call);
  sqlite3_result_int64(args->context, scopes_push(call, fields, in_transaction));
}

static void require_actor(Call *call, const char *role, const char *id) {
  if (directory_find(call, SQL(find_actor), id, NULL)) return;
  call_fail(call, SQLITE_CONSTRAINT,
            "%s \"%!.300s\" is not a registered actor; register it with behalf_actor()", role, id);
}

static void require_actors(Call *call, const char *actor, const char *cause) {
  /* Each look takes a lock and gives it back, so the first is for both. */
  if (!directory_find(call, SQL(find_both_actors), actor, cause ? cause : actor)) {
    require_actor(call, "actor", actor);
    if (cause) require_actor(call, "cause", cause);
  }
}

static void as_function(Call *call, const Args *args) {
  enum { SESSION, TURN, ORIGIN, INTENT, TOOL_CALL };
  Option options[] = {[SESSION] = {.key = "session"},
                      [TURN] = {.key = "turn"},
                      [ORIGIN] = {.key = "origin"},
                      [INTENT] = {.key = "intent"},
                      [TOOL_CALL] = {.key = "tool_call"}};
  const char *actor = required_text(call, arg_value(args, 0), "the actor");
  const char *cause = args->count > 1 ? optional_text(call, args->values[1], "the cause") : actor;
  if (options_look_alike(call, cause) && !directory_find(call, SQL(find_actor), cause, NULL)) {
    call_error(call,
               "the second argument is the cause; call it as behalf_as(actor, cause, options)");
  }
  options_read(call, arg_value(args, 2), options, COUNT(options));

  require_actors(call, actor, cause);
  const char *fields[SCOPE_FIELDS] = {[SCOPE_ACTOR] = actor,
                                      [SCOPE_CAUSE] = cause,
                                      [SCOPE_SESSION] = options[SESSION].text,
                                      [SCOPE_TURN] = options[TURN].text,
                                      [SCOPE_ORIGIN] = options[ORIGIN].text,
                                      [SCOPE_TOOL_CALL] = options[TOOL_CALL].text,
                                      [SCOPE_INTENT] = options[INTENT].text};
  open_scope(call, args, fields);
}

/* Returns the text before the next tab, and steps past that tab. */
static const char *take_field(Call *call, const char **at) {
  int length = (int)strcspn(*at, "\t");
  const char *field = call_printf(call, "%.*s", length, *at);
  *at += length + ((*at)[length] == '\t');
  return field;
}

/* Fills in the actor and the cause, from the session. */
static void credit_session(Call *call, const char *fields[SCOPE_FIELDS]) {
  const char *session = fields[SCOPE_SESSION], *turn = fields[SCOPE_TURN];
  const char *found = directory_find(call, SQL(find_scope), session, turn);
  if (!found) {
    call_error(call,
               "session \"%!.300s\" does not exist; create it with behalf_session(), or give an id "
               "of your own to behalf_as()",
               session);
    return;
  }
  fields[SCOPE_ACTOR] = take_field(call, &found);
  fields[SCOPE_CAUSE] = take_field(call, &found);
  if (*found) call_error(call, "turn \"%s\" is in session \"%s\"; give that session", turn, found);
}

static void in_function(Call *call, const Args *args) {
  enum { ORIGIN, INTENT, TOOL_CALL };
  Option options[] = {[ORIGIN] = {.key = "origin"},
                      [INTENT] = {.key = "intent"},
                      [TOOL_CALL] = {.key = "tool_call"}};
  const char *session = required_text(call, arg_value(args, 0), "the session");
  const char *turn = optional_text(call, arg_value(args, 1), "the turn");
  if (options_look_alike(call, turn)) {
    call_error(call,
               "the second argument is the turn; call it as behalf_in(session, turn, options)");
  }
  options_read(call, arg_value(args, 2), options, COUNT(options));

  const char *fields[SCOPE_FIELDS] = {[SCOPE_SESSION] = session,
                                      [SCOPE_TURN] = turn,
                                      [SCOPE_ORIGIN] = options[ORIGIN].text,
                                      [SCOPE_TOOL_CALL] = options[TOOL_CALL].text,
                                      [SCOPE_INTENT] = options[INTENT].text};
  credit_session(call, fields);
  open_scope(call, args, fields);
}

static void read_inherited(Call *call, const char *json, const char *fields[SCOPE_FIELDS]) {
  Option options[SCOPE_FIELDS];
  for (int i = 0; i < SCOPE_FIELDS; i++) options[i] = (Option){.key = scope_field_name(i)};
  if (!is_json_object(call, json)) {
    call_error(call,
               "it is not a JSON object; give one such as {\"actor\":\"alice\"}, or unset it");
  }
  options_parse(call, json, options, COUNT(options));
  bool names_any = false;
  for (int i = 0; i < SCOPE_FIELDS; i++) {
    fields[i] = options[i].text && *options[i].text ? options[i].text : NULL;
    names_any |= fields[i] && i != SCOPE_INTENT;
  }
  if (!options[SCOPE_CAUSE].given) fields[SCOPE_CAUSE] = fields[SCOPE_ACTOR];
  bool of_session = fields[SCOPE_SESSION] && !options[SCOPE_ACTOR].text && !fields[SCOPE_CAUSE];
  bool is_bare_move = fields[SCOPE_INTENT] && !names_any;
  if (!fields[SCOPE_ACTOR] && !of_session && !is_bare_move) {
    call_error(call, "it names no actor; give one, or a session and no cause");
  }
  check_intent(call, fields[SCOPE_INTENT]);
}

void scope_inherit(Call *call) {
  const char *json = getenv("BEHALF_SCOPE"), *fields[SCOPE_FIELDS];
  if (!json || !*json || !call_ok(call)) return;
  Cleanup *mark = call->cleanups;
  read_inherited(call, json, fields);
  if (query_int(call, SQL(has_actors), "")) {
    if (fields[SCOPE_ACTOR]) {
      require_actors(call, fields[SCOPE_ACTOR], fields[SCOPE_CAUSE]);
    } else if (fields[SCOPE_SESSION]) {
      credit_session(call, fields);
    }
  }
  scopes_push_lasting(call, fields);
  call_unwind(call, mark);
  int rc = call->rc;
  if (rc != SQLITE_OK && rc != SQLITE_NOMEM) {
    call_fail(call, rc, "BEHALF_SCOPE: %s", call_take_error(call));
  }
}

static void moving_function(Call *call, const Args *args) {
  const char *fields[SCOPE_FIELDS];
  scopes_copy(call, "move", fields);
  open_scope(call, args, fields);
}

static void end_function(Call *call, const Args *args) {
  Scopes *scopes = call->conn->scopes;
  sqlite3_value *value = arg_value(args, 0);
  /* JavaScript's drivers bind every number as a float. */
  int type = value ? sqlite3_value_numeric_type(value) : SQLITE_NULL;
  sqlite3_int64 token =
      type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_int64(value) : 0;
  if (token && (double)token != sqlite3_value_double(value)) token = 0;
  if (value && (token < 1 || token > scopes->last_token)) {
    call_error(
        call,
        "%!.80Q is not a token of this connection; give what behalf_as() or behalf_in() returned",
        optional_text(call, value, "the token"));
    return;
  }
  sqlite3_result_int(args->context, scopes_end(scopes, token));
}

static void current_function(Call *call, const Args *args) {
  const char *name = required_text(call, arg_value(args, 0), "the field");
  for (int field = 0; field < SCOPE_FIELDS; field++) {
    if (sqlite3_stricmp(name, scope_field_name(field)) != 0) continue;
    int length = 0;
    const char *value = scopes_field(call->conn->scopes, (ScopeField)field, &length);
    if (length > 0) sqlite3_result_text(args->context, value, length, SQLITE_TRANSIENT);
    return;
  }
  call_error(
      call,
      "field \"%!.80s\" is unknown; give actor, cause, session, turn, origin, tool_call or intent",
      name);
}

void scope_register(Call *call) {
  static const Function functions[] = {
      {"behalf_as", "actor [, cause [, options]]", 1, 3, as_function, SQLITE_DIRECTONLY},
      {"behalf_in", "session [, turn [, options]]", 1, 3, in_function, SQLITE_DIRECTONLY},
      {"behalf_moving", "", 0, 0, moving_function, SQLITE_DIRECTONLY},
      {"behalf_end", "[token]", 0, 1, end_function, SQLITE_DIRECTONLY},
      {"behalf_current", "field", 1, 1, current_function, SQLITE_INNOCUOUS},
  };
  functions_register(call, functions, COUNT(functions));
}
