#include "undo/trigger_text.h"

/* Whether `token` starts "column = OLD.column", or another comparison that equal values pass. */
static bool compares_with_itself(Token token, const char *column) {
  static const char *const operators[] = {"=", "==", "IS", "<=", ">="};
  Token sign = token_next(token), dot = token_next(token_next(sign));
  if (!token_names(token, column) || !token_is(dot, ".") || !token_names(token_next(dot), column))
    return false;
  for (size_t i = 0; i < COUNT(operators); i++) {
    if (token_is(sign, operators[i])) return true;
  }
  return false;
}

static bool is_assigned(Token before, Token after) {
  return (token_is(before, "SET") || token_is(before, ",")) && token_is(after, "=");
}

bool trigger_stamps(const char *trigger, const char *column) {
  Token token = token_first(trigger), previous = token;
  for (; token.length > 0 && !token_is(token, "ON"); token = token_next(token)) previous = token;
  if (!token_is(previous, "UPDATE")) return false;

  bool in_body = false, has_when = false, guards = false;
  for (; token.length > 0; previous = token, token = token_next(token)) {
    in_body |= token_is(token, "BEGIN");
    has_when |= !in_body && token_is(token, "WHEN");
    if (!token_names(token, column)) continue;
    Token next = token_next(token);
    if (is_assigned(previous, next) || token_is(next, "+")) continue;
    if (!compares_with_itself(token, column)) return false;
    guards |= !in_body;
    token = token_next(token_next(token_next(next)));
  }
  return !has_when || guards;
}

/* Whether `token` is the UPDATE or the INTO of a statement that writes to `table`. */
static bool writes_to(Token token, const char *table) {
  Token name = token_next(token);
  if (token_is(name, "OR")) name = token_next(token_next(name));
  return (token_is(token, "UPDATE") || token_is(token, "INTO")) && token_names(name, table);
}

void trigger_assignments(Call *call, const char *trigger, const char *table, Names *columns) {
  bool on_table = false, in_set = false;
  for (Token token = token_first(trigger); token.length > 0; token = token_next(token)) {
    on_table = !token_is(token, ";") && (on_table || writes_to(token, table));
    in_set = on_table && (in_set || token_is(token, "SET"));
    if (!in_set || !(token_is(token, "SET") || token_is(token, ","))) continue;
    /* A name, or several in parentheses, and then "=". */
    Token first = token_next(token), end = token_next(first);
    if (token_is(first, "(")) {
      while (token_is_name(end) || token_is(end, ",")) end = token_next(end);
      end = token_next(end);
    }
    if (!token_is(end, "=")) continue;
    for (Token name = first; name.start < end.start; name = token_next(name)) {
      if (token_is_name(name)) names_add(call, columns, token_unquote(call, name));
    }
  }
}
