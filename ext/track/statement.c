#include "track/migration.h"

/* Steps over the token if it is that word. */
static bool accept_word(Token *token, const char *word) {
  bool found = token_is(*token, word);
  if (found) *token = token_next(*token);
  return found;
}

static const char *read_name(Call *call, Token *token) {
  const char *name = token_unquote(call, *token);
  *token = token_next(*token);
  return name;
}

/* Reads `name` or `schema.name`. `*schema` is left alone if there is none. */
static const char *read_qualified(Call *call, Token *token, const char **schema) {
  const char *name = read_name(call, token);
  if (!accept_word(token, ".")) return name;
  *schema = name;
  return read_name(call, token);
}

static void screen_pragma(Call *call, Token token) {
  const char *schema = NULL, *name = read_qualified(call, &token, &schema);
  if (sqlite3_stricmp(name, "foreign_keys") == 0) {
    call_error(call,
               "PRAGMA foreign_keys does nothing in a transaction, and a rebuild does not need it "
               "here; leave it out");
  } else if (sqlite3_stricmp(name, "writable_schema") == 0) {
    call_error(
        call, "changes under PRAGMA writable_schema cannot be followed; rebuild the table instead");
  }
}

void statement_screen(Call *call, const char *sql) {
  static const char *const refused[] = {"BEGIN",   "COMMIT", "END",    "ROLLBACK", "SAVEPOINT",
                                        "RELEASE", "VACUUM", "ATTACH", "DETACH"};
  Token token = token_first(sql);
  for (size_t i = 0; i < COUNT(refused); i++) {
    if (!token_is(token, refused[i])) continue;
    call_error(call, "%s cannot be part of the script, which runs as one transaction; leave it out",
               refused[i]);
  }
  /* A pragma acts as it is parsed, so it acts under EXPLAIN too. */
  if (accept_word(&token, "EXPLAIN") && accept_word(&token, "QUERY")) accept_word(&token, "PLAN");
  if (accept_word(&token, "PRAGMA")) screen_pragma(call, token);
}

static void read_alteration(Call *call, Token token, Statement *statement) {
  if (accept_word(&token, "RENAME")) {
    statement->action = token_is(token, "TO") ? ACTION_RENAME_TABLE : ACTION_RENAME_COLUMN;
    accept_word(&token, "COLUMN");
    if (statement->action == ACTION_RENAME_COLUMN) statement->column = read_name(call, &token);
    accept_word(&token, "TO");
    statement->new_name = read_name(call, &token);
  } else if (accept_word(&token, "ADD")) {
    statement->action = ACTION_ADD_COLUMN;
  } else if (accept_word(&token, "DROP") && !token_is(token, "CONSTRAINT")) {
    statement->action = ACTION_DROP_COLUMN;
    accept_word(&token, "COLUMN");
    statement->column = read_name(call, &token);
  }
}

/* Finds an object as SQLite does, and returns its table. `*schema` is NULL to search everywhere. */
static const char *locate_object(Call *call, const char *name, bool trigger, const char **schema) {
  Name temp = {"temp", database_names(call).first};
  const char *outer = call->schema, *table = NULL;
  for (const Name *database = &temp; database && !table; database = database->next) {
    if (*schema && sqlite3_stricmp(*schema, database->text) != 0) continue;
    call->schema = database->text;
    table = query_text(call, SQL(table_of_object), "tb", name, trigger);
    if (table) *schema = database->text;
  }
  call->schema = outer;
  return table;
}

Statement statement_read(Call *call, const char *sql) {
  Token token = token_first(sql);
  Statement statement = {.action = ACTION_OTHER, .creates = accept_word(&token, "CREATE")};
  bool alters = !statement.creates && accept_word(&token, "ALTER");
  if (!statement.creates && !alters && !accept_word(&token, "DROP")) return (Statement){0};
  if (accept_word(&token, "TEMP") || accept_word(&token, "TEMPORARY")) return (Statement){0};
  if (!accept_word(&token, "UNIQUE")) accept_word(&token, "VIRTUAL");
  Token type = token;
  token = token_next(token);
  if (!alters && accept_word(&token, "IF")) {
    accept_word(&token, "NOT");
    accept_word(&token, "EXISTS");
  }
  statement.object = read_qualified(call, &token, &statement.schema);

  bool trigger = statement.on_trigger = token_is(type, "TRIGGER");
  if (!statement.creates) {
    statement.table = locate_object(call, statement.object, trigger, &statement.schema);
  } else if (trigger || token_is(type, "INDEX")) {
    while (token.length > 0 && !accept_word(&token, "ON")) token = token_next(token);
    const char *table = read_qualified(call, &token, &statement.schema);
    statement.table = locate_object(call, table, false, &statement.schema);
  } else {
    statement.table = statement.object;
    if (!statement.schema) statement.schema = "main";
  }
  if (!statement.table || !call_ok(call)) return (Statement){0}; /* as for DROP ... IF EXISTS */

  if (alters) {
    read_alteration(call, token, &statement);
  } else if (!statement.creates && token_is(type, "TABLE")) {
    statement.action = ACTION_DROP_TABLE;
  }
  return statement;
}
