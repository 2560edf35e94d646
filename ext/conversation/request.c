#include "conversation/conversation.h"

/* SQLite's JSON reader, in the trigger, does not say what was malformed. */
static void explain_messages(Call *call, const char *messages) {
  const char *error = call_take_error(call);
  if (messages && !query_text(call, SQL(json_kind), "t", messages)) {
    error = call_printf(
        call, "\"messages\" is malformed JSON: %!.60Q; give an array of message ids", messages);
  }
  call_error(call, "%s", error);
}

static void request_function(Call *call, const Args *args) {
  enum {
    ID,
    MODEL,
    RESPONSE,
    INPUT,
    OUTPUT,
    CACHE_READ,
    CACHE_WRITE,
    CACHE_WRITE_1H,
    COST,
    MESSAGES,
    TURN,
    CREATED_AT
  };
  Option options[] = {[ID] = {.key = "id"},
                      [MODEL] = {.key = "model"},
                      [RESPONSE] = {.key = "response"},
                      [INPUT] = {.key = "input_tokens", .kind = OPTION_NUMBER},
                      [OUTPUT] = {.key = "output_tokens", .kind = OPTION_NUMBER},
                      [CACHE_READ] = {.key = "cache_read_tokens", .kind = OPTION_NUMBER},
                      [CACHE_WRITE] = {.key = "cache_write_tokens", .kind = OPTION_NUMBER},
                      [CACHE_WRITE_1H] = {.key = "cache_write_1h_tokens", .kind = OPTION_NUMBER},
                      [COST] = {.key = "cost", .kind = OPTION_NUMBER},
                      [MESSAGES] = {.key = "messages", .kind = OPTION_JSON},
                      [TURN] = {.key = "turn"},
                      [CREATED_AT] = {.key = "created_at"}};
  const char *session = required_text(call, arg_value(args, 0), "the session");
  options_read(call, arg_value(args, 1), options, COUNT(options));

  begin_write_in_session(call, session);
  const char *id = id_or_new(call, &options[ID]);
  if (!call_ok(call)) return;
  query_run(call, SQL(record_request), "tttttttvvvvvv", id, session,
            option_or_blank(&options[TURN]), options[MODEL].text, options[RESPONSE].text,
            options[MESSAGES].text, options[CREATED_AT].text, options[INPUT].number,
            options[OUTPUT].number, options[CACHE_READ].number, options[CACHE_WRITE].number,
            options[COST].number, options[CACHE_WRITE_1H].number);
  if (call->rc == SQLITE_ERROR) explain_messages(call, options[MESSAGES].text);
  return_text(args, id);
}

void request_register(Call *call) {
  static const Function functions[] = {
      {"behalf_request", "session [, options]", 1, 2, request_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
