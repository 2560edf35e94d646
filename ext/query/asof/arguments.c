#include "query/asof/asof.h"

/* A bare text stays as it is. One with quotes is its tokens without them, as in aux."my table". */
static const char *unquote(Call *call, const char *text) {
  if (!strpbrk(text, "'\"`[")) return call_printf(call, "%s", text);
  sqlite3_str *plain = sqlite3_str_new(call->db);
  for (Token token = token_first(text); token.length > 0; token = token_next(token)) {
    sqlite3_str_appendall(plain, token_unquote(call, token));
  }
  return call_take(call, plain);
}

static void set_once(Call *call, const char **field, const char *name, const char *value) {
  if (*field) call_error(call, "the argument \"%s\" is given twice; keep one", name);
  if (!*value) call_error(call, "the argument \"%s\" is empty; give it a value", name);
  *field = value;
}

static void read_named(Call *call, Arguments *arguments, Token name, const char *value) {
  static const char *const names[] = {"table", "seq", "time", "before_turn", "session"};
  const char **fields[] = {&arguments->table, &arguments->seq, &arguments->time, &arguments->turn,
                           &arguments->session};
  for (size_t i = 0; i < COUNT(names); i++) {
    if (!token_is(name, names[i])) continue;
    set_once(call, fields[i], names[i], value);
    return;
  }
  call_error(call, "there is no argument \"%.*s\"; use seq, time, before_turn or session",
             name.length, name.start);
}

static void read_positional(Call *call, Arguments *arguments, const char *value) {
  if (!arguments->table) {
    set_once(call, &arguments->table, "table", value);
  } else if (time_is_number(value)) {
    call_error(call, "%s could be a seq or Unix seconds; write seq=%s or time=%s", value, value,
               value);
  } else {
    set_once(call, &arguments->time, "time", value);
  }
}

Arguments arguments_read(Call *call, int count, const char *const *texts) {
  Arguments arguments = {0};
  for (int i = 0; i < count; i++) {
    Token name = token_first(texts[i]), sign = token_next(name);
    if (token_is(sign, "=")) {
      read_named(call, &arguments, name, unquote(call, token_next(sign).start));
    } else {
      read_positional(call, &arguments, unquote(call, texts[i]));
    }
  }
  if (!arguments.table) {
    call_error(call, "the table is missing; write behalf_asof(orders, seq=12)");
  }
  if (!!arguments.seq + !!arguments.time + !!arguments.turn > 1) {
    call_error(call, "several points are given; keep one of seq, time and before_turn");
  }
  if (arguments.session && !arguments.turn) {
    call_error(call, "\"session\" only says whose turn is meant; add before_turn");
  }
  return arguments;
}
