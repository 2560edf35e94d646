#include "table/index.h"

#include "base/query.h"
#include "base/token.h"

/* The tokens from `token` up to `end` as SQL, without comments, and without the "table." that a
 * WHERE clause may put before a column: our queries read the table under an alias. */
static const char *expression_between(Call *call, Token token, const char *end) {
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

/* The comma or the parenthesis that ends the term starting at `token`. `*last` is its last token.
 */
static Token term_end(Token token, Token *last) {
  *last = token;
  for (int depth = 0; token.length > 0; token = token_next(token)) {
    if (depth == 0 && (token_is(token, ",") || token_is(token, ")"))) break;
    depth += token_is(token, "(") - token_is(token, ")");
    *last = token;
  }
  return token;
}

/* Takes the expressions and the WHERE clause from a CREATE INDEX statement. */
static void parse_definition(Call *call, Index *index, const char *sql) {
  Token token = token_first(sql);
  while (token.length > 0 && !token_is(token, "(")) token = token_next(token);
  for (int i = 0; i < index->term_count; i++) {
    Token first = token_next(token), last;
    token = term_end(first, &last);
    bool ordered = token_is(last, "ASC") || token_is(last, "DESC");
    if (!index->terms[i].column) {
      index->terms[i].expression =
          expression_between(call, first, ordered ? last.start : token.start);
    }
  }
  token = token_next(token);
  if (!token_is(token, "WHERE")) return;
  Token first = token_next(token);
  while (token.length > 0 && !token_is(token, ";")) token = token_next(token);
  index->where = expression_between(call, first, token.start);
}

static void load_terms(Call *call, const Table *table, Index *index, const char *name) {
  enum { COLUMN, COLLATION };
  sqlite3_stmt *stmt = query(call, "index_terms", "tt", call->schema, name);
  int count = 0;
  while (query_row(call, stmt)) count++;
  index->terms = call_alloc(call, (size_t)count * sizeof(Term));
  sqlite3_reset(stmt);
  while (index->term_count < count && query_row(call, stmt)) {
    int column = sqlite3_column_int(stmt, COLUMN); /* negative for an expression */
    index->terms[index->term_count++] = (Term){
        .column = column >= 0 && column < table->column_count ? &table->columns[column] : NULL,
        .collation = query_column(call, stmt, COLLATION)};
  }
  sqlite3_reset(stmt);
}

void index_load_all(Call *call, Table *table) {
  enum { NAME, IS_KEY, SQL };
  Index **link = &table->uniques;
  sqlite3_stmt *stmt = query(call, "unique_indexes", "tt", call->schema, table->name);
  while (query_row(call, stmt)) {
    Index *index = &table->key;
    if (!sqlite3_column_int(stmt, IS_KEY)) {
      index = *link = call_alloc(call, sizeof *index);
      if (!index) return;
      link = &index->next;
    }
    load_terms(call, table, index, query_column(call, stmt, NAME));
    const char *sql = query_column(call, stmt, SQL); /* NULL for a constraint's index */
    if (sql) parse_definition(call, index, sql);
  }
}
