#include "conversation/conversation.h"

/* Starts a template that takes a session, and how many of its last messages or NULL. */
static sqlite3_stmt *read_window(Call *call, Sql name, sqlite3_value *session_value,
                                 sqlite3_value *last) {
  const char *session = required_text(call, session_value, "the session");
  /* Not sqlite3_value_numeric_type(): on a copied text value, it crashes SQLite 3.53. */
  const char *digits = optional_text(call, last, "\"last\"");
  size_t whole = digits ? strspn(digits, "0123456789") : 0;
  if (digits && (whole == 0 || (digits[whole] && strcmp(digits + whole, ".0") != 0))) {
    call_error(call, "\"last\" is %!.80Q; give a number of messages", digits);
  }
  begin_read(call, SQL(find_session), "session", session);
  return query(call, name, "tt", session, digits);
}

static sqlite3_stmt *start_transcript(Call *call, void *state, sqlite3_value **args) {
  (void)state;
  return read_window(call, SQL(transcript), args[0], args[1]);
}

static const RowSource transcript_source = {.name = "behalf_transcript",
                                            .columns = SQL(transcript_columns),
                                            .args = {"session", "last"},
                                            .required_args = 1,
                                            .start = start_transcript,
                                            .reports_faults = true};

static sqlite3_stmt *start_carried(Call *call, void *state, sqlite3_value **args) {
  (void)state;
  const char *request = required_text(call, args[0], "the request");
  require_session(call, begin_read(call, SQL(find_request), "request", request));
  return query(call, SQL(carried_messages), "t", request);
}

static const RowSource carried_source = {.name = "behalf_carried",
                                         .columns = SQL(transcript_columns),
                                         .args = {"request"},
                                         .required_args = 1,
                                         .start = start_carried,
                                         .reports_faults = true};

static bool is_instruction(const unsigned char *role) {
  return sqlite3_stricmp((const char *)role, "system") == 0 ||
         sqlite3_stricmp((const char *)role, "developer") == 0;
}

static void context_function(Call *call, const Args *args) {
  enum { LAST, OMIT_SYSTEM };
  enum { ROLE, ELEMENT, TO_MEND };
  Option options[] = {[LAST] = {.key = "last", .kind = OPTION_NUMBER},
                      [OMIT_SYSTEM] = {.key = "omit_system", .kind = OPTION_FLAG}};
  options_read(call, arg_value(args, 1), options, COUNT(options));

  const char *session = required_text(call, arg_value(args, 0), "the session");
  sqlite3_stmt *messages =
      read_window(call, SQL(context), arg_value(args, 0), options[LAST].number);
  JsonList *elements = json_list_new(call);
  while (query_sound_row(call, messages)) {
    if (options[OMIT_SYSTEM].flag && is_instruction(sqlite3_column_text(messages, ROLE))) continue;
    const char *element = (const char *)sqlite3_column_text(messages, ELEMENT);
    if (!element) call_out_of_memory(call);
    sqlite3_int64 seq = sqlite3_column_int64(messages, TO_MEND);
    const char *mended = seq ? query_text(call, SQL(mended_element), "ti", session, seq) : NULL;
    if (!mended || *mended) json_list_add_json(call, elements, mended ? mended : element);
  }
  return_text(args, json_list_text(call, elements));
}

void transcript_register(Call *call) {
  static const Function functions[] = {
      {"behalf_context", "session [, options]", 1, 2, context_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
  rows_register(call, &transcript_source);
  rows_register(call, &carried_source);
}
