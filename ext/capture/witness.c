#include "capture/witness.h"

#include "schema/objects.h"

/* Of the template witnesses_on. */
enum { WITNESS_NAME, WITNESS_SQL, WITNESS_TABLE, WITNESS_STEM, WITNESS_SUSPENDED_ANEW };

void rename_add(Call *call, Rename **list, const char *from, const char *to) {
  while (*list && sqlite3_stricmp((*list)->from, from) != 0) list = &(*list)->next;
  Rename *rename = *list ? NULL : call_alloc(call, sizeof *rename);
  if (!rename) return;
  *rename = (Rename){from, to, NULL};
  *list = rename;
}

const char *rename_follow(const Rename *renames, const char *name) {
  while (renames && sqlite3_stricmp(renames->from, name) != 0) renames = renames->next;
  return renames ? renames->to : name;
}

int rename_count_givers(const Rename *renames, const char *name) {
  int count = 0;
  for (; renames; renames = renames->next) count += sqlite3_stricmp(renames->to, name) == 0;
  return count;
}

void witness_add_renamed(Call *call, Fields *fields, const char *column, const Rename *renames) {
  while (renames && sqlite3_stricmp(renames->to, column) != 0) renames = renames->next;
  Fields *line = fields_add(call, fields, FIELD(named_columns));
  field_identifier(call, line, FIELD(name), column);
  field_text(call, line, FIELD(name_in_text),
             call_printf(call, "%q", renames ? renames->from : column));
}

void witness_add(Call *call, Fields *fields, const char *column) {
  witness_add_renamed(call, fields, column, NULL);
}

/* Reads the next `'from', NEW.to` or `'was from', to` at or after `*token`. Returns whether there
 * is one. */
static bool read_witness_line(Call *call, Token *token, Rename *line) {
  for (; token->length > 0 && call_ok(call); *token = token_next(*token)) {
    Token comma = token_next(*token), name = token_next(comma);
    if (token->start[0] != '\'' || !token_is(comma, ",")) continue;
    const char *from = token_unquote(call, *token);
    bool suspended = !token_is(name, "NEW");
    line->from = suspended && strchr(from, ' ') ? strchr(from, ' ') + 1 : from;
    *token = suspended ? name : token_next(token_next(name));
    line->to = token_unquote(call, *token);
    return call_ok(call);
  }
  return false;
}

static Token first_token(Call *call, sqlite3_stmt *witness) {
  const char *sql = query_column(call, witness, WITNESS_SQL);
  return token_first(sql ? sql : "");
}

/* A suspended witness goes on listing a column that is dropped, and SQLite renames it along with a
 * later column of its name. So a rename counts only if its column is there, and has one origin. */
static Rename *certain_renames(Call *call, const char *table, const Rename *shown) {
  Rename *certain = NULL;
  for (const Rename *rename = shown; rename; rename = rename->next) {
    if (rename_count_givers(shown, rename->to) == 1 &&
        query_int(call, SQL(is_live_column), "tt", table, rename->to)) {
      rename_add(call, &certain, rename->from, rename->to);
    }
  }
  return call_ok(call) ? certain : NULL;
}

Rename *witness_renames(Call *call, const char *table) {
  Rename *renames = NULL, line;
  sqlite3_stmt *witnesses = query(call, SQL(witnesses_on), "t", table);
  while (query_row(call, witnesses)) {
    for (Token token = first_token(call, witnesses); read_witness_line(call, &token, &line);) {
      if (strcmp(line.from, line.to) != 0) rename_add(call, &renames, line.from, line.to);
    }
  }
  return certain_renames(call, table, renames);
}

sqlite3_int64 witness_table_id(Call *call, const char *table) {
  return query_int(call, SQL(witnessed_table_id), "t", table);
}

static Fields *describe_witness(Call *call, const char *stem, const char *table) {
  Fields *fields = fields_new(call);
  field_text(call, fields, FIELD(witness_stem), stem);
  field_identifier(call, fields, FIELD(table), table);
  return fields;
}

static const char *restated_sql(Call *call, sqlite3_stmt *witness, const char *except) {
  const char *suspended = query_column(call, witness, WITNESS_SUSPENDED_ANEW);
  if (suspended) return suspended;
  Fields *fields = describe_witness(call, query_column(call, witness, WITNESS_STEM),
                                    query_column(call, witness, WITNESS_TABLE));
  Rename line;
  for (Token token = first_token(call, witness); read_witness_line(call, &token, &line);) {
    if (sqlite3_stricmp(line.to, except) != 0) witness_add(call, fields, line.to);
  }
  return template_render_stored(call, SQL(restated_witness), fields);
}

static Object *restated_witness(Call *call, sqlite3_stmt *witness, const char *except) {
  const char *name = query_column(call, witness, WITNESS_NAME);
  const char *sql = restated_sql(call, witness, except);
  Object *object = call_alloc(call, sizeof *object);
  if (object) *object = (Object){.type = "trigger", .name = name, .sql = sql};
  return object;
}

void witness_restate(Call *call, const char *table, const char *except) {
  Cleanup *mark = call->cleanups;
  Object *first = NULL, **link = &first;
  sqlite3_stmt *witnesses = query(call, SQL(witnesses_on), "t", table);
  while (query_row(call, witnesses)) {
    *link = restated_witness(call, witnesses, except);
    if (*link) link = &(*link)->next;
  }
  for (const Object *witness = first; witness; witness = witness->next) {
    object_replace(call, witness);
  }
  call_unwind(call, mark);
}

void witness_replace(Call *call, const char *table) {
  const char *stem = query_text(call, SQL(missing_witness), "t", table);
  if (!stem || query_text(call, SQL(known_name), "t", table)) return;
  const Fields *fields = describe_witness(call, stem, table);
  object_create(call,
                &(Object){.sql = template_render_stored(call, SQL(restated_witness), fields)});
}
