#include "schema/table.h"

#include "schema/expression.h"

/* Whether the tokens from `token` up to `end` are a whole expression. In "a + desc" those before
 * the last are not, so the last is a column and no sort order. Where an operand is due, any word
 * but these is one; after an operand, a word is an operator, unless it is one of the endings. */
static bool is_whole(Token token, Token end) {
  static const char *const prefixes[] = {"NOT", "CASE", "WHEN", "DISTINCT", "FROM"};
  bool whole = false;
  for (; token.length > 0 && token.start < end.start; token = token_next(token)) {
    Token last;
    if (token_is(token, "(")) {
      do token = expression_end(token_next(token), &last);
      while (token_is(token, ","));
      whole = true;
    } else if (whole) {
      whole = token_is(token, "END") || token_is(token, "ISNULL") || token_is(token, "NOTNULL") ||
              token_is(token, "NOT") || token_is(token, "NULL");
    } else {
      whole = !strchr("+-~", token.start[0]);
      for (size_t i = 0; i < COUNT(prefixes); i++) whole &= !token_is(token, prefixes[i]);
    }
  }
  return whole;
}

/* Takes the expressions and the WHERE clause from a CREATE INDEX statement. */
static void parse_definition(Call *call, Index *index, const char *sql) {
  Token token = token_first(sql);
  while (token.length > 0 && !token_is(token, "(")) token = token_next(token);
  for (int i = 0; i < index->term_count; i++) {
    Token first = token_next(token), last;
    token = expression_end(first, &last);
    bool ordered = (token_is(last, "ASC") || token_is(last, "DESC")) && is_whole(first, last);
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
  enum { COLUMN = 1, COLLATION = 4, IS_TERM };
  sqlite3_stmt *stmt = pragma_about(call, "index_xinfo", name);
  index->term_count = 0;
  while (query_row(call, stmt)) {
    if (!sqlite3_column_int(stmt, IS_TERM)) continue;
    Term *terms = call_grow(call, index->terms, index->term_count, sizeof(Term));
    if (!terms) return;
    index->terms = terms;
    int column = sqlite3_column_int(stmt, COLUMN); /* negative for an expression */
    terms[index->term_count++] = (Term){
        .column = column >= 0 && column < table->column_count ? &table->columns[column] : NULL,
        .collation = query_column(call, stmt, COLLATION)};
  }
}

void index_load_all(Call *call, Table *table) {
  enum { NAME, IS_KEY, DEFINITION };
  Index **link = &table->uniques;
  *link = NULL;
  sqlite3_stmt *stmt = query(call, SQL(unique_indexes), "tt", call->schema, table->name);
  while (query_row(call, stmt)) {
    Index *index = &table->key;
    if (!sqlite3_column_int(stmt, IS_KEY)) {
      index = *link = call_alloc(call, sizeof *index);
      if (!index) return;
      link = &index->next;
    }
    load_terms(call, table, index, query_column(call, stmt, NAME));
    const char *sql = query_column(call, stmt, DEFINITION); /* NULL for a constraint's index */
    if (sql) parse_definition(call, index, sql);
  }
}
