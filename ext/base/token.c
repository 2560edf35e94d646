#include "base/token.h"

#include <string.h>

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static bool is_word_char(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         (c & 0x80);
}

/* The text after the first `closer`, or the end of the text. */
static const char *text_past(const char *text, const char *closer) {
  const char *found = strstr(text, closer);
  return found ? found + strlen(closer) : text + strlen(text);
}

static const char *skip_space_and_comments(const char *sql) {
  for (;;) {
    sql += strspn(sql, " \t\r\n\f");
    if (sql[0] == '-' && sql[1] == '-') {
      sql = text_past(sql, "\n");
    } else if (sql[0] == '/' && sql[1] == '*') {
      sql = text_past(sql + 2, "*/");
    } else {
      return sql;
    }
  }
}

Token token_first(const char *sql) {
  const char *start = skip_space_and_comments(sql), *end = start;
  if (*start == '\'' || *start == '"' || *start == '`') {
    const char quote[] = {*start, 0};
    while (*end == *start) end = text_past(end + 1, quote); /* a doubled quote goes on */
  } else if (*start == '[') {
    end = text_past(start, "]");
  } else if (is_word_char(*start)) {
    while (is_word_char(*end)) end++;
  } else if (*start) {
    end++;
  }
  return (Token){start, (int)(end - start)};
}

Token token_next(Token token) {
  return token_first(token.start + token.length);
}

bool token_is(Token token, const char *text) {
  return (size_t)token.length == strlen(text) &&
         sqlite3_strnicmp(token.start, text, token.length) == 0;
}

bool token_is_name(Token token) {
  char first = token.start[0];
  return token.length > 0 && (strchr("\"`[", first) || (is_word_char(first) && !is_digit(first)));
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
  if (!token_is_name(token)) return false;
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
