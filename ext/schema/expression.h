/* Expressions taken from stored CREATE statements, to be used again in our own SQL. */
#ifndef BEHALF_SCHEMA_EXPRESSION_H
#define BEHALF_SCHEMA_EXPRESSION_H

#include "base/base.h"

/* The tokens from `token` up to `end` as SQL, without comments, and without the "table." that may
 * stand before a column: our queries read the table under an alias. */
PRIVATE const char *expression_between(Call *call, Token token, const char *end);

/* The comma or the parenthesis that ends the expression starting at `token`. `*last` is its last
 * token. */
PRIVATE Token expression_end(Token token, Token *last);

/* Whether the expression, which may be NULL, has a name like the column's. */
PRIVATE bool expression_mentions(const char *expression, const char *column);

/* The expressions of the CHECK constraints in a CREATE TABLE statement, which may be NULL. */
PRIVATE Names expression_checks(Call *call, const char *sql);

#endif
