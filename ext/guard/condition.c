#include "guard/condition.h"

#include "schema/expression.h"

enum { MAX_CONDITION_BYTES = 4000 };

static bool is_parameter(Token token) {
  return token.length > 0 && strchr("?:@$#", token.start[0]);
}

/* The condition without its comments, and with SQL in place of its parameters. A name in double
 * quotes gets backticks, because SQLite would take it for a string if no column had it. */
static const char *spelt_with(Call *call, const char *condition, const char *actor,
                              const char *cause) {
  sqlite3_str *out = sqlite3_str_new(call->db);
  for (Token token = token_first(condition), next; token.length > 0; token = next) {
    if (token_is(token, ":actor") || token_is(token, ":cause")) {
      sqlite3_str_appendf(out, "(%s)", token_is(token, ":actor") ? actor : cause);
    } else if (token.start[0] == '"' && !memchr(token.start, '`', (size_t)token.length)) {
      sqlite3_str_appendf(out, "`%s`", token_unquote(call, token));
    } else {
      sqlite3_str_append(out, token.start, token.length);
    }
    next = token_next(token);
    if (next.length > 0 && next.start > token.start + token.length)
      sqlite3_str_appendchar(out, 1, ' ');
  }
  return call_take(call, out);
}

/* Whether a call has an ORDER BY among its arguments, as in group_concat(a ORDER BY b). That syntax
 * came with SQLite 3.44. `token` is the first one after the call's opening bracket. */
static bool orders_its_arguments(Token token) {
  for (int depth = 1; depth > 0 && token.length > 0; token = token_next(token)) {
    if (depth == 1 && token_is(token, "ORDER")) return true;
    depth += token_is(token, "(") - token_is(token, ")");
  }
  return false;
}

/* If `token` starts syntax, or names a collation, that some client lacks, returns its name for the
 * error message. Otherwise returns NULL. A condition is stored in a trigger, and SQLite 3.37 cannot
 * even open a file that has newer syntax there. */
static const char *unstorable_syntax(Call *call, Token before, Token token) {
  Token next = token_next(token);
  if (token_is(token, "DISTINCT") && token_is(next, "FROM")) return "DISTINCT FROM";
  if (token_spells(before, "group_concat") && token_is(token, "(") && orders_its_arguments(next))
    return "ORDER BY in a function's arguments";
  if (!token_is(before, ".") && (token_is(token, "RIGHT") || token_is(token, "FULL")) &&
      (token_is(next, "JOIN") || token_is(next, "OUTER")))
    return "RIGHT JOIN and FULL JOIN";
  bool is_own_collation = token_is(before, "COLLATE") && !token_spells(token, "BINARY") &&
                          !token_spells(token, "NOCASE") && !token_spells(token, "RTRIM");
  bool is_spaced_number =
      strchr(".0123456789", token.start[0]) && memchr(token.start, '_', (size_t)token.length);
  bool is_unstorable = is_own_collation || is_spaced_number || token_is(token, "->") ||
                       token_is(token, "->>") || token_is(token, "REGEXP");
  return is_unstorable ? call_copy(call, token.start, (size_t)token.length) : NULL;
}

/* The tokens must not reach outside the brackets that a trigger puts around them. */
static void check_tokens(Call *call, const char *condition) {
  int depth = 0;
  bool ends = false;
  Token before = {"", 0};
  for (Token token = token_first(condition); token.length > 0;
       before = token, token = token_next(token)) {
    const char *syntax = unstorable_syntax(call, before, token);
    if (syntax) call_error(call, "not every client has %s", syntax);
    depth += token_is(token, "(") - token_is(token, ")");
    ends |= depth < 0 || token_is(token, ";");
    if (is_parameter(token) && !token_is(token, ":actor") && !token_is(token, ":cause")) {
      call_error(call, "it has the parameter %.*s, and only :actor and :cause have values",
                 token.length, token.start);
    }
    if (token_is_name(token) && token_is(token_next(token), "(") &&
        query_int(call, SQL(is_unstorable_function), "t", token_unquote(call, token))) {
      call_error(call, "not every client can call %.*s() from a trigger", token.length,
                 token.start);
    }
  }
  if (ends || depth > 0) call_error(call, "it is not one expression");
}

static void try_condition(Call *call, const char *condition, const Table *table) {
  Cleanup *mark = call->cleanups;
  Fields *fields = fields_new(call);
  field_identifier(call, fields, FIELD(table), table->name);
  field_text(call, fields, FIELD(condition), spelt_with(call, condition, "NULL", "NULL"));
  query_for(call, SQL(condition_trial), fields);
  call_unwind(call, mark);
}

void condition_check(Call *call, const char *condition, const Table *table) {
  if (!call_ok(call)) return;
  if (strlen(condition) > MAX_CONDITION_BYTES)
    call_error(call, "it is over %d bytes", MAX_CONDITION_BYTES);
  if (call_ok(call)) check_tokens(call, condition);
  try_condition(call, condition, table);
  if (call->rc != SQLITE_ERROR) return;
  call_error(call, "option \"where\" cannot be used on \"%s\": %s; correct it", table->name,
             call_take_error(call));
}

static int count_characters(const char *text) {
  int count = 0;
  for (; *text; count++) utf8_read(&text);
  return count;
}

const char *condition_for_trigger(Call *call, const Grant *grant, const Table *table) {
  if (!call_ok(call)) return NULL;
  try_condition(call, grant->condition, table);
  if (call->rc == SQLITE_ERROR) {
    call_forgive(call);
    return NULL;
  }
  Fields *fields = fields_new(call);
  field_int(call, fields, FIELD(cause_start),
            count_characters(grant->actor) + (int)sizeof "\ta\tc");
  return spelt_with(call, grant->condition, call_printf(call, "%Q", grant->actor),
                    template_render_stored(call, SQL(present_cause), fields));
}

/* Whether the token stands where a table's name does. A comma does not say. */
static bool is_table_position(Token before, Token token) {
  return token_is(before, "FROM") || token_is(before, "JOIN") || token_is(before, "IN") ||
         token_is(token_next(token), ".");
}

/* Whether the condition reads a table other than `table` that has a column of that name. */
static bool has_namesake(Call *call, const Grant *grant, const char *table, const char *column) {
  Names tables = {0};
  names_add(call, &tables, grant->table);
  for (Token token = token_first(grant->condition); token.length > 0; token = token_next(token)) {
    if (token_is_name(token)) names_add(call, &tables, token_unquote(call, token));
  }
  for (const Name *other = tables.first; other; other = other->next) {
    if (sqlite3_stricmp(other->text, table) != 0 &&
        query_int(call, SQL(table_has_column), "tt", other->text, column)) {
      return true;
    }
  }
  return false;
}

/* A bare name that two of the condition's tables share could be either's. To guess wrongly would
 * grant other rows, so it becomes this, which does not compile, and the grant then allows nothing.
 */
static const char UNSURE[] = "[%s or %s?]";

const char *condition_reword(Call *call, const Grant *grant, const char *table,
                             const Rename *rename) {
  const char *condition = grant->condition, *copied = condition;
  bool reads_table =
      !table || sqlite3_stricmp(grant->table, table) == 0 || expression_mentions(condition, table);
  if (!reads_table || !expression_mentions(condition, rename->from)) return condition;
  bool shared = table && has_namesake(call, grant, table, rename->from);
  sqlite3_str *out = sqlite3_str_new(call->db);
  Token before = {"", 0}, qualifier = before;
  for (Token token = token_first(condition); token.length > 0;
       qualifier = before, before = token, token = token_next(token)) {
    if (!token_names(token, rename->from) || token_is(token_next(token), "(")) continue;
    if (is_table_position(before, token) != !table) continue;
    bool qualified = token_is(before, ".");
    bool sure = !shared || (qualified && token_spells(qualifier, table));
    if (!sure && qualified && table_exists(call, token_unquote(call, qualifier))) continue;
    sqlite3_str_append(out, copied, (int)(token.start - copied));
    if (sure) {
      sqlite3_str_appendf(out, "\"%w\"", rename->to);
    } else {
      sqlite3_str_appendf(out, UNSURE, rename->from, rename->to);
    }
    copied = token.start + token.length;
  }
  sqlite3_str_appendall(out, copied);
  return call_take(call, out);
}
