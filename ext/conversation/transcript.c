#include <stdlib.h>

#include "conversation/conversation.h"
#include "conversation/walk.h"

/* The session's conversation, or its `last` messages unless that is NULL. */
static const Shown *read_window(Call *call, const char *session, sqlite3_value *last, bool texts) {
  /* Not sqlite3_value_numeric_type(): on a copied text value, it crashes SQLite 3.53. */
  const char *digits = optional_text(call, last, "\"last\"");
  size_t whole = digits ? strspn(digits, "0123456789") : 0;
  if (digits && (whole == 0 || (digits[whole] && strcmp(digits + whole, ".0") != 0))) {
    call_error(call, "\"last\" is %!.80Q; give a number of messages", digits);
  }
  begin_read(call, SQL(find_session), "session", session);
  return walk_conversation(call, session, digits ? strtoll(digits, NULL, 10) : INT64_MAX, texts);
}

/* A JSON array of the seqs of all the messages, or of those that are more than text; NULL if there
 * is none. */
static const char *seqs_of(Call *call, const Shown *message, bool but_texts) {
  JsonList *seqs = json_list_new(call);
  for (; message && call_ok(call); message = message->next) {
    if (but_texts && message->text.start) continue;
    sqlite3_str_appendf(seqs, sqlite3_str_length(seqs) ? ",%lld" : "%lld", message->seq);
  }
  const char *json = json_list_text(call, seqs);
  return strlen(json) > strlen("[]") ? json : NULL;
}

static sqlite3_stmt *start_transcript(Call *call, void *state, sqlite3_value **args) {
  (void)state;
  const char *session = required_text(call, args[0], "the session");
  const Shown *messages = read_window(call, session, args[1], false);
  return query(call, SQL(transcript), "k", seqs_of(call, messages, false));
}

static const RowSource transcript_source = {.name = "behalf_transcript",
                                            .columns = SQL(transcript_columns),
                                            .args = {"session", "last"},
                                            .required_args = 1,
                                            .start = start_transcript};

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

static bool is_instruction(const char *role) {
  return sqlite3_stricmp(role, "system") == 0 || sqlite3_stricmp(role, "developer") == 0;
}

/* Writes what json_quote() does. With SQLite 3.40's JSON functions instead, behalf_context takes
 * two thirds more instructions for a conversation of texts. */
static void append_json_string(sqlite3_str *out, Text text) {
  static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
  static const char controls[] =
      "\"\\\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17\20\21\22\23\24\25\26\27\30\31\32\33\34\35\36\37";
  sqlite3_str_append(out, "\"", 1);
  for (const char *at = text.start, *end = at + text.length;; at++) {
    size_t plain = strcspn(at, controls);
    sqlite3_str_append(out, at, (int)plain);
    at += plain;
    if (at == end) break;
    const char *named = *at ? strchr(escaped, *at) : NULL;
    if (named) {
      sqlite3_str_append(out, (char[]){'\\', letters[named - escaped]}, 2);
    } else {
      sqlite3_str_appendf(out, "\\u%04x", *at);
    }
  }
  sqlite3_str_append(out, "\"", 1);
}

static void append_text_element(sqlite3_str *array, const Shown *message) {
  sqlite3_str_appendall(array, sqlite3_str_length(array) > 1 ? ",{\"role\":" : "{\"role\":");
  append_json_string(array, message->role);
  sqlite3_str_appendall(array, ",\"content\":");
  append_json_string(array, message->text);
  sqlite3_str_appendall(array, "}");
}

/* `judged` stands on the row of context_elements for announcement `seq`. */
static void append_judged_elements(Call *call, sqlite3_str *array, const char *session,
                                   sqlite3_int64 seq, sqlite3_stmt *judged) {
  enum { ELEMENTS, TO_MEND };
  const char *elements = NULL;
  if (sqlite3_column_int(judged, TO_MEND))
    elements = query_text(call, SQL(mended_element), "ki", session, seq);
  if (!elements) elements = (const char *)sqlite3_column_text(judged, ELEMENTS);
  if (!elements) {
    call_out_of_memory(call);
  } else if (*elements) {
    if (sqlite3_str_length(array) > 1) sqlite3_str_appendall(array, ",");
    sqlite3_str_appendall(array, elements);
  }
}

static void context_function(Call *call, const Args *args) {
  enum { LAST, OMIT_SYSTEM };
  Option options[] = {[LAST] = {.key = "last", .kind = OPTION_NUMBER},
                      [OMIT_SYSTEM] = {.key = "omit_system", .kind = OPTION_FLAG}};
  options_read(call, arg_value(args, 1), options, COUNT(options));

  const char *session = required_text(call, arg_value(args, 0), "the session");
  const Shown *message = read_window(call, session, options[LAST].number, true);
  const char *structured = seqs_of(call, message, true);
  sqlite3_stmt *judged = structured ? query(call, SQL(context_elements), "k", structured) : NULL;
  sqlite3_str *array = sqlite3_str_new(call->db);
  sqlite3_str_appendchar(array, 1, '[');
  for (; message && (message->text.start || query_row(call, judged)); message = message->next) {
    if (options[OMIT_SYSTEM].flag && is_instruction(message->role.start)) continue;
    if (message->text.start) {
      append_text_element(array, message);
    } else {
      append_judged_elements(call, array, session, message->seq, judged);
    }
  }
  sqlite3_str_appendchar(array, 1, ']');
  return_text(args, call_take(call, array));
}

void transcript_register(Call *call) {
  static const Function functions[] = {
      {"behalf_context", "session [, options]", 1, 2, context_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
  rows_register(call, &transcript_source);
  rows_register(call, &carried_source);
}
