#include "base/token.h"

#include <string.h>

/* This follows sqlite3GetToken() in SQLite's tokenize.c, which has changed twice. */
enum { ARROWS_SINCE = 3038000, DIGIT_SEPARATORS_SINCE = 3046000 };

/* White space may go on with a vertical tab, but cannot start with one. */
static const char FIRST_SPACE[] = " \t\r\n\f", ANY_SPACE[] = " \t\r\n\f\v";
static const char DECIMAL[] = "0123456789", HEXADECIMAL[] = "0123456789abcdefABCDEF";

static bool is_one_of(char c, const char *set) {
  return c && strchr(set, c);
}

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static bool is_word_char(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         (c & 0x80);
}

static bool is_blob(const char *text) {
  return is_one_of(text[0], "xX") && text[1] == '\'';
}

/* The text after the first `closer`, or the end of the text. */
static const char *text_past(const char *text, const char *closer) {
  const char *found = strstr(text, closer);
  return found ? found + strlen(closer) : text + strlen(text);
}

/* A byte order mark is white space wherever a token could start. */
static const char *skip_space_and_comments(const char *sql) {
  for (;;) {
    if (is_one_of(*sql, FIRST_SPACE)) {
      sql += strspn(sql, ANY_SPACE);
    } else if (strncmp(sql, "\xef\xbb\xbf", 3) == 0) {
      sql += 3;
    } else if (sql[0] == '-' && sql[1] == '-') {
      sql += strcspn(sql, "\n");
    } else if (sql[0] == '/' && sql[1] == '*' && sql[2]) {
      sql = text_past(sql + 2, "*/");
    } else {
      return sql;
    }
  }
}

/* Each of these takes the start of a token, and returns its end. */

static const char *past_word(const char *at) {
  while (is_word_char(*at)) at++;
  return at;
}

/* A doubled quote goes on. */
static const char *past_quoted(const char *at) {
  const char quote[] = {*at, 0};
  while (*at == *quote) at = text_past(at + 1, quote);
  return at;
}

static const char *past_number(const char *at) {
  bool separators = sqlite3_libversion_number() >= DIGIT_SEPARATORS_SINCE;
  if (at[0] == '0' && is_one_of(at[1], "xX") && is_one_of(at[2], HEXADECIMAL)) {
    return separators ? past_word(at) : at + 2 + strspn(at + 2, HEXADECIMAL);
  }
  const char *digits = separators ? "0123456789_" : DECIMAL;
  at += strspn(at, digits);
  if (*at == '.') at += 1 + strspn(at + 1, digits);
  if (is_one_of(at[0], "eE") && is_one_of(at[1], "+-") && is_digit(at[2])) at += 2;
  return past_word(at);
}

/* As in Tcl, the name may hold "::", and end in "(...)". */
static const char *past_named_parameter(const char *at) {
  bool named = false;
  for (at++; is_word_char(*at) || (at[0] == ':' && at[1] == ':'); at += *at == ':' ? 2 : 1) {
    named |= *at != ':';
  }
  if (!named || *at != '(') return at;
  while (*at && *at != ')' && !is_one_of(*at, ANY_SPACE)) at++;
  return at + (*at == ')');
}

static const char *past_punctuation(const char *at) {
  static const char *const pairs[] = {"==", "<=", "<>", "<<", ">=", ">>", "!=", "||"};
  for (size_t i = 0; i < COUNT(pairs); i++) {
    if (at[0] == pairs[i][0] && at[1] == pairs[i][1]) return at + 2;
  }
  bool arrow = at[0] == '-' && at[1] == '>' && sqlite3_libversion_number() >= ARROWS_SINCE;
  return arrow ? at + 2 + (at[2] == '>') : at + 1;
}

static const char *past_token(const char *at) {
  if (!*at) return at;
  if (is_blob(at)) return text_past(at + 2, "'");
  if (is_digit(at[*at == '.'])) return past_number(at);
  if (is_one_of(*at, "$@:#")) return past_named_parameter(at);
  if (is_word_char(*at)) return past_word(at);
  if (is_one_of(*at, "'\"`")) return past_quoted(at);
  if (*at == '[') return text_past(at, "]");
  if (*at == '?') return at + 1 + strspn(at + 1, DECIMAL);
  return past_punctuation(at);
}

Token token_first(const char *sql) {
  const char *start = skip_space_and_comments(sql);
  return (Token){start, (int)(past_token(start) - start)};
}

Token token_next(Token token) {
  return token_first(token.start + token.length);
}

Token token_next_semicolon(Token token) {
  do {
    const char *at = token.start + token.length;
    token = token_first(at + strcspn(at, ";'\"`[-/"));
  } while (token.length > 0 && token.start[0] != ';');
  return token;
}

bool token_is(Token token, const char *text) {
  return (size_t)token.length == strlen(text) &&
         sqlite3_strnicmp(token.start, text, token.length) == 0;
}

bool token_is_name(Token token) {
  char first = token.start[0];
  if (token.length == 0 || is_digit(first) || first == '$' || is_blob(token.start)) return false;
  return is_word_char(first) || is_one_of(first, "\"`[");
}

/* The character of the unquoted token that comes after `previous`, or its first if that is NULL.
 * NULL at the end. Inside quotes other than brackets, a doubled quote is one character. */
static const char *unquoted_next(Token token, const char *previous) {
  char quote = token.start[0];
  bool quoted = token.length > 0 && strchr("'\"`[", quote);
  const char *next = token.start + quoted;
  if (previous) next = previous + 1 + (quoted && quote != '[' && *previous == quote);
  return next < token.start + token.length - quoted ? next : NULL;
}

bool token_names(Token token, const char *name) {
  return token_is_name(token) && token_spells(token, name);
}

bool token_spells(Token token, const char *name) {
  for (const char *c = NULL; (c = unquoted_next(token, c)); name++) {
    if (sqlite3_strnicmp(c, name, 1) != 0) return false;
  }
  return !*name;
}

const char *token_unquote(Call *call, Token token) {
  sqlite3_str *text = sqlite3_str_new(call->db);
  for (const char *c = NULL; (c = unquoted_next(token, c));) sqlite3_str_appendchar(text, 1, *c);
  return call_take(call, text);
}
