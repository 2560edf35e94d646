#include "capture/definition.h"

#include "schema/objects.h"

void definition_keep(Call *call, const char *table) {
  query_run(call, SQL(keep_definition), "t", table);
  query_run(call, SQL(forget_definition), "t", table);
}

/* Only the text from the first parenthesis on is taken from the file. So whatever that holds, the
 * statement makes this table or an index on it, and runs no query. Returns the object's name. */
static const char *create_defined(Call *call, const char *table, const char *sql) {
  Token kind = token_next(token_first(sql));
  bool is_table = token_is(kind, "TABLE"), unique = token_is(kind, "UNIQUE");
  Token name = token_next(unique ? token_next(kind) : kind), body = name;
  while (body.length && !token_is(body, "(")) body = token_next(body);
  const char *made = is_table ? table : token_unquote(call, name);
  const char *head = is_table ? call_printf(call, "TABLE \"%w\".\"%w\"", call->schema, table)
                              : call_printf(call, "%sINDEX \"%w\".\"%w\" ON \"%w\"",
                                            unique ? "UNIQUE " : "", call->schema, made, table);
  object_create(call, &(Object){.sql = call_printf(call, "CREATE %s %s", head, body.start),
                                .verbatim = true});
  return made;
}

/* Makes a trigger on this table, whichever one its text names. Returns the trigger's name. */
static const char *create_defined_trigger(Call *call, const char *table, const char *sql) {
  Token name = token_next(token_next(token_first(sql))), event = token_next(name), on = event;
  while (on.length && !token_is(on, "ON")) on = token_next(on);
  Token body = token_next(token_next(on));
  if (token_is(body, ".")) body = token_next(token_next(body));
  const char *made = token_unquote(call, name);
  const char *create =
      call_printf(call, "CREATE TRIGGER \"%w\".\"%w\" %.*sON \"%w\" %s", call->schema, made,
                  (int)(on.start - event.start), event.start, table, body.start);
  object_create(call, &(Object){.sql = create, .verbatim = true});
  return made;
}

static bool counts_its_keys(const char *sql) {
  Token token = token_first(sql);
  while (token.length && !token_is(token, "AUTOINCREMENT")) token = token_next(token);
  return token.length > 0;
}

Recreation definition_create(Call *call, sqlite3_int64 table_id, const char *table) {
  const char *loss = query_text(call, SQL(why_rows_are_lost), "i", table_id);
  if (loss) {
    call_error(call,
               "table \"%s\" had %s, so its rows cannot come back; read them with behalf_asof",
               table, loss);
  }
  Recreation recreation = {.table = table};
  Names statements = query_names(call, SQL(kept_definition), "i", table_id);
  if (!statements.first) {
    call_error(call,
               "table \"%s\" is gone, and the file does not have its definition; create it again "
               "and call behalf_track(%Q) first",
               table, table);
  }
  for (const Name *sql = statements.first; sql && call_ok(call); sql = sql->next) {
    if (token_is(token_next(token_first(sql->text)), "TRIGGER")) {
      names_add(call, &recreation.triggers, sql->text);
    } else {
      names_add(call, &recreation.made, create_defined(call, table, sql->text));
    }
  }
  if (statements.first && counts_its_keys(statements.first->text))
    query_run(call, SQL(resume_sequence), "it", table_id, table);
  return recreation;
}

void definition_add_triggers(Call *call, Recreation *recreation) {
  for (const Name *sql = recreation->triggers.first; sql && call_ok(call); sql = sql->next)
    names_add(call, &recreation->made, create_defined_trigger(call, recreation->table, sql->text));
}
