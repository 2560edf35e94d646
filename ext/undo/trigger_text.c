#include "undo/trigger_text.h"

static bool is_any_word(Token token, const char *const *words) {
  while (*words && !token_is(token, *words)) words++;
  return *words != NULL;
}

/* If `token` starts "column = OLD.column", or another whole comparison that equal values pass,
 * moves it to the second name and returns true. */
static bool skip_guard(Token *token, const char *column) {
  static const char *const signs[] = {"=", "==", "IS", "<=", ">=", NULL};
  static const char *const ends[] = {"BEGIN", "AND", "OR", ")", ";", NULL};
  Token sign = token_next(*token), dot = token_next(token_next(sign)), name = token_next(dot);
  if (!is_any_word(sign, signs) || !token_is(dot, ".") || !token_names(name, column) ||
      !is_any_word(token_next(name), ends)) {
    return false;
  }
  *token = name;
  return true;
}

/* `token` is the "=" of an assignment. If the value is a sum of numbers and the column, as
 * coalesce(OLD.column, 0) + 1 is, returns its last token, and otherwise `token`. */
static Token skip_increment(Token token, const char *table, const char *column) {
  static const char *const parts[] = {"OLD",    "NEW", ".", "+", "coalesce",
                                      "ifnull", "(",   ",", ")", NULL};
  static const char *const ends[] = {",", "WHERE", ";", NULL};
  bool adds = false;
  int depth = 0;
  for (Token last = token, part = token_next(token); part.length > 0;
       last = part, part = token_next(part)) {
    if (depth == 0 && is_any_word(part, ends)) return adds ? last : token;
    bool is_number = *part.start >= '0' && *part.start <= '9';
    if (!is_number && !is_any_word(part, parts) && !token_names(part, table) &&
        !token_names(part, column))
      break;
    adds |= token_is(part, "+");
    depth += token_is(part, "(") - token_is(part, ")");
  }
  return token;
}

/* Whether `token` is the UPDATE or the INTO of a statement that writes to `table`. */
static bool writes_to(Token token, const char *table) {
  Token name = token_next(token);
  if (token_is(name, "OR")) name = token_next(token_next(name));
  return (token_is(token, "UPDATE") || token_is(token, "INTO")) && token_names(name, table);
}

bool trigger_stamps(const char *trigger, const char *table, const char *column) {
  static const char *const openers[] = {"WHEN", "WHERE", "AND", "OR", NULL};
  static const char *const qualifiers[] = {"(", "OLD", "NEW", ".", NULL};
  Token token = token_first(trigger), previous = token;
  for (; token.length > 0 && !token_is(token, "ON"); token = token_next(token)) previous = token;
  if (!token_is(previous, "UPDATE")) return false;

  bool in_body = false, inserts_elsewhere = false, opens_condition = false, has_when = false,
       guards = false;
  for (; token.length > 0; previous = token, token = token_next(token)) {
    in_body |= token_is(token, "BEGIN");
    has_when |= !in_body && token_is(token, "WHEN");
    opens_condition =
        is_any_word(previous, openers) || (opens_condition && is_any_word(previous, qualifiers));
    if (token_is(token, "INTO")) inserts_elsewhere = !writes_to(token, table);
    if (token_is(token, ";")) inserts_elsewhere = false;
    if (inserts_elsewhere || !token_names(token, column)) continue;
    Token next = token_next(token);
    if ((token_is(previous, "SET") || token_is(previous, ",")) && token_is(next, "=")) {
      token = skip_increment(next, table, column);
    } else if (opens_condition && skip_guard(&token, column)) {
      guards |= !in_body;
    } else {
      return false;
    }
  }
  return !has_when || guards;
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
