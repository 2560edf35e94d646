/* SQL's tokens, cut exactly where the running SQLite cuts them. */
#ifndef BEHALF_BASE_TOKEN_H
#define BEHALF_BASE_TOKEN_H

#include "base/call.h"

typedef struct Token {
  const char *start;
  int length; /* 0 at the end of the text */
} Token;

/* The first token in `sql`, past white space and comments. */
PRIVATE Token token_first(const char *sql);

PRIVATE Token token_next(Token token);

/* The first semicolon after `token`, or the end of the text. It is much quicker than going token by
 * token. The text must have no named parameters, which can hold a semicolon. */
PRIVATE Token token_next_semicolon(Token token);

/* Whether the token is that keyword, in any case, or that punctuation. */
PRIVATE bool token_is(Token token, const char *text);

/* Whether the token is an identifier or a keyword, quoted or not. */
PRIVATE bool token_is_name(Token token);

/* Whether the token is that identifier, in any case, and in any of SQL's quotes or in none. */
PRIVATE bool token_names(Token token, const char *name);

/* As token_names(), for a place where even a string is a name, such as after a dot. */
PRIVATE bool token_spells(Token token, const char *name);

/* The name or the string that a token spells, without its quotes; "" on failure. */
PRIVATE const char *token_unquote(Call *call, Token token);

#endif
