#include "schema/expression.h"

#include <string.h>

const char *expression_between(Call *call, Token token, const char *end) {
  sqlite3_str *out = sqlite3_str_new(call->db);
  const char *previous_end = token.start;
  for (Token next; token.length > 0 && token.start < end; token = next) {
    next = token_next(token);
    if (token_is_name(token) && token_is(next, ".")) {
      next = token_next(next);
      continue;
    }
    if (token.start != previous_end) sqlite3_str_appendchar(out, 1, ' ');
    sqlite3_str_append(out, token.start, token.length);
    previous_end = token.start + token.length;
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

const char *expression_unquote(Call *call, Token token) {
  bool quoted = token.length > 0 && strchr("'\"`[", token.start[0]) != NULL;
  sqlite3_str *name = sqlite3_str_new(call->db);
  for (int i = quoted; i < token.length - quoted; i++) {
    sqlite3_str_appendchar(name, 1, token.start[i]);
    if (quoted && token.start[0] != '[' && token.start[i] == token.start[0]) i++;
  }
  return call_take(call, name);
}

/* Whether a token spells that name, in any of SQL's quotes or in none. */
static bool spells(Token token, const char *name) {
  int quote = strchr("\"`[", token.start[0]) ? (unsigned char)token.start[0] : 0;
  const char *c = token.start + (quote != 0), *end = token.start + token.length - (quote != 0);
  for (; c < end && *name && sqlite3_strnicmp(c, name, 1) == 0; c++, name++) {
    if (*c == quote && quote != '[') c++;
  }
  return c >= end && !*name;
}

bool expression_mentions(const char *expression, const char *column) {
  for (Token token = token_first(expression ? expression : ""); token.length > 0;
       token = token_next(token)) {
    if (token_is_name(token) && spells(token, column)) return true;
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
