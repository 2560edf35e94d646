#include "schema/objects.h"

#include <assert.h>

#include "schema/finder.h"
#include "schema/upgrade.h"

static bool creates_unique(const char *sql) {
  return token_is(token_next(token_first(sql)), "UNIQUE");
}

/* In `CREATE [UNIQUE] type "schema".name`, the type. */
static Token type_token(const char *sql) {
  Token type = token_next(token_first(sql));
  return creates_unique(sql) ? token_next(type) : type;
}

/* The name there. SQLite stores the statement without the schema. */
static Token name_token(const char *sql) {
  Token name = token_next(type_token(sql)), dot = token_next(name);
  return token_is(dot, ".") ? token_next(dot) : name;
}

static const char *type_name(Token type) {
  static const char *const types[] = {"table", "index", "view", "trigger"};
  size_t i = 0;
  while (i + 1 < COUNT(types) && !token_is(type, types[i])) i++;
  assert(token_is(type, types[i]));
  return types[i];
}

/* Splits a script of CREATE statements, and drops the semicolon of each. */
static Object *split_objects(Call *call, const char *script) {
  Object *first = NULL, **link = &first;
  for (Token token = token_first(script); token.length > 0;) {
    Token start = token, last;
    do {
      last = token_next_semicolon(token);
      token = token_next(last);
    } while (token.length > 0 && !token_is(token, "CREATE"));
    assert(token_is(start, "CREATE") && token_is(last, ";"));

    Object *object = call_alloc(call, sizeof *object);
    if (!object) return NULL;
    Token name = name_token(start.start);
    object->type = type_name(type_token(start.start));
    object->name = call_copy(call, name.start, (size_t)name.length);
    object->sql = call_copy(call, start.start, (size_t)(last.start - start.start));
    *link = object;
    link = &object->next;
  }
  return call_ok(call) ? first : NULL;
}

/* Compares token by token, so that a dump whose line ends were changed is still the same. */
static bool same_definition(const char *ours, const char *stored) {
  if (creates_unique(ours) != creates_unique(stored)) return false;
  Token a = name_token(ours), b = name_token(stored);
  for (; a.length > 0 && a.length == b.length; a = token_next(a), b = token_next(b)) {
    if (memcmp(a.start, b.start, (size_t)a.length) != 0) return false;
  }
  return a.length == b.length;
}

/* Triggers have their own names in SQLite. Tables, views and indexes share theirs. */
static bool is_named(const Object *object, const char *name, bool trigger) {
  return sqlite3_stricmp(object->name, name) == 0 &&
         (strcmp(object->type, "trigger") == 0) == trigger;
}

Object *objects_render(Call *call, Sql template_name, const Fields *fields) {
  return split_objects(call, template_render_stored(call, template_name, fields));
}

static ObjectState state_of(Call *call, const Object *object, const char *stored) {
  if (!stored) return OBJECT_ALTERED;
  if (same_definition(object->sql, stored)) return OBJECT_INTACT;
  return revision_rewords(call, object->name, stored) ? OBJECT_OUTDATED : OBJECT_ALTERED;
}

/* One search serves a run of objects with the same stem, as are the triggers of a table. Returns
 * the object after the run. */
static Object *find_run(Call *call, Object *first) {
  enum { NAME, DEFINITION, IS_TRIGGER };
  Object *end = first->next;
  while (end && text_equal(name_stem(end->name), name_stem(first->name))) end = end->next;
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *stored = query(call, SQL(stored_objects), "k", first->name);
  while (query_row(call, stored)) {
    const char *name = query_column(call, stored, NAME);
    for (Object *object = first; object != end && name; object = object->next) {
      if (!is_named(object, name, sqlite3_column_int(stored, IS_TRIGGER))) continue;
      object->state = state_of(call, object, query_column(call, stored, DEFINITION));
    }
  }
  call_unwind(call, mark);
  return end;
}

static void find_stored(Call *call, Object *objects) {
  while (objects) objects = find_run(call, objects);
}

Object *objects_compare(Call *call, Object *objects) {
  find_stored(call, objects);
  for (Object *object = objects; object; object = object->next) {
    if (object->state == OBJECT_MISSING && revision_adds(call, object->name))
      object->state = OBJECT_OUTDATED;
  }
  return call_ok(call) ? objects : NULL;
}

Object *objects_inspect(Call *call, Sql template_name, const Fields *fields) {
  return objects_compare(call, objects_render(call, template_name, fields));
}

bool objects_are_stored(Call *call, Object *objects) {
  find_stored(call, objects);
  while (objects && !object_is_damaged(objects)) objects = objects->next;
  return call_ok(call) && !objects;
}

bool objects_intact(const Object *objects) {
  while (objects && objects->state == OBJECT_INTACT) objects = objects->next;
  return objects == NULL;
}

const Object *objects_find(const Object *objects, const char *name) {
  while (objects && sqlite3_stricmp(objects->name, name) != 0) objects = objects->next;
  return objects;
}

bool objects_have(const Object *objects, const char *name, bool trigger) {
  while (objects && !is_named(objects, name, trigger)) objects = objects->next;
  return objects != NULL;
}

bool objects_cover(const Object *objects, Names names) {
  const Name *name = names.first;
  while (name && objects_find(objects, name->text)) name = name->next;
  return name == NULL;
}

/* The statement without its indentation, and without the spaces around commas, operators and
 * brackets. A table's CHECK and DEFAULT expressions keep theirs, because SQLite shows that text. */
static const char *squeezed(Call *call, const char *sql) {
  bool is_table = token_is(type_token(sql), "TABLE");
  int depth = 0;
  static const char tight[] = ",=<>|&+*/()";
  sqlite3_str *out = sqlite3_str_new(call->db);
  for (Token token = token_first(sql), next; token.length > 0; token = next) {
    sqlite3_str_append(out, token.start, token.length);
    next = token_next(token);
    const char *gap = token.start + token.length;
    depth += token_is(token, "(") - token_is(token, ")");
    if (next.length == 0 || next.start == gap) continue;
    if (is_table && depth > 1) {
      sqlite3_str_append(out, gap, (int)(next.start - gap));
    } else if (memchr(gap, '\n', (size_t)(next.start - gap)) && !token_is(token, "(") &&
               !token_is(next, ")")) {
      sqlite3_str_appendchar(out, 1, '\n');
    } else if (!strchr(tight, gap[-1]) && !strchr(tight, *next.start) &&
               (gap[-1] == '-') == (*next.start == '-')) { /* two minus signs start a comment */
      sqlite3_str_appendchar(out, 1, ' ');
    }
  }
  return call_take(call, out);
}

const char *object_text(Call *call, const Object *object, const char *clause) {
  const char *sql = object->verbatim ? object->sql : squeezed(call, object->sql);
  Token type = type_token(sql);
  return call_printf(call, "%.*s %s%s", (int)(type.start + type.length - sql), sql, clause,
                     name_token(sql).start);
}

void object_create(Call *call, const Object *object) {
  savepoint_brace(call);
  query_row(call, query_sql(call, object->verbatim ? object->sql : squeezed(call, object->sql)));
  savepoint_rearm(call);
}

void object_drop(Call *call, const char *type, const char *name) {
  query_script(call,
               call_printf(call, "DROP %s IF EXISTS \"%w\".\"%w\"", type, call->schema, name));
  savepoint_rearm(call);
}

/* SQLite stores "CREATE TRIGGER " and the statement from the trigger's name on. object_create()
 * runs only that one statement, whatever the file has after it. */
Object *triggers_on(Call *call, const char *table) {
  Object *first = NULL, **link = &first;
  sqlite3_stmt *stmt = query(call, SQL(triggers_of_table), "t", table);
  while (query_row(call, stmt)) {
    Object *trigger = call_alloc(call, sizeof *trigger);
    const char *name = query_column(call, stmt, 0), *sql = query_column(call, stmt, 1);
    if (!trigger || !name || !sql) continue;
    const char *from_name = token_next(token_next(token_first(sql))).start;
    *trigger = (Object){"trigger", name,
                        call_printf(call, "CREATE TRIGGER \"%w\".%s", call->schema, from_name),
                        OBJECT_INTACT, .verbatim = true};
    *link = trigger;
    link = &trigger->next;
  }
  return call_ok(call) ? first : NULL;
}

void object_replace(Call *call, const Object *object) {
  const Object *trigger =
      strcmp(object->type, "view") == 0 ? triggers_on(call, object->name) : NULL;
  object_drop(call, object->type, object->name);
  object_create(call, object);
  for (; trigger; trigger = trigger->next) object_create(call, trigger);
}

bool object_left_for_later(Call *call, const Object *object) {
  bool left = call->rc == SQLITE_LOCKED && object->state == OBJECT_OUTDATED &&
              strcmp(object->type, "index") == 0;
  if (left) call_forgive(call);
  return left;
}
