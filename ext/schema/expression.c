#include "schema/expression.h"

/* After a dot, a string or a keyword is a column's name. Alone, it might be something else. */
static bool needs_quotes_alone(Token token) {
  return token.start[0] == '\'' || sqlite3_keyword_check(token.start, token.length);
}

const char *expression_between(Call *call, Token token, const char *end) {
  sqlite3_str *out = sqlite3_str_new(call->db);
  const char *previous_end = token.start;
  bool qualified = false;
  for (Token next; token.length > 0 && token.start < end; token = next) {
    next = token_next(token);
    if (token_is(next, ".")) {
      next = token_next(next);
      qualified = true;
      continue;
    }
    if (token.start != previous_end) sqlite3_str_appendchar(out, 1, ' ');
    if (qualified && needs_quotes_alone(token)) {
      sqlite3_str_appendf(out, "\"%w\"", token_unquote(call, token));
    } else {
      sqlite3_str_append(out, token.start, token.length);
    }
    previous_end = token.start + token.length;
    qualified = false;
  }
  return call_take(call, out);
}

Token expression_end(Token token, Token *last) {
  *last = token;
  for (int depth = 0; token.length > 0; token = token_next(token)) {
    if (depth == 0 && (token_is(token, ",") || token_is(token, ")"))) break;
    depth += token_is(token, "(") - token_is(token, ")");
    *last = token;
  }
  return token;
}

bool expression_mentions(const char *expression, const char *column) {
  Token before = {"", 0};
  for (Token token = token_first(expression ? expression : ""); token.length > 0;
       token = token_next(before = token)) {
    if ((token_is(before, ".") ? token_spells : token_names)(token, column)) return true;
  }
  return false;
}

Names expression_checks(Call *call, const char *sql) {
  Names checks = {0};
  for (Token token = token_first(sql ? sql : ""); token.length > 0; token = token_next(token)) {
    if (!token_is(token, "CHECK")) continue;
    Token first = token_next(token_next(token)), last;
    token = expression_end(first, &last);
    names_add(call, &checks, expression_between(call, first, token.start));
  }
  return checks;
}
