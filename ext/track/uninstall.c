#include "track/track.h"

#include "schema/expression.h"
#include "schema/install.h"

/* It names the database, so that a call copied from elsewhere cannot empty an attached one. */
static void require_confirmation(Call *call, const char *given) {
  const char *phrase = call_printf(call, "destroy the history of %s", call->schema);
  if (sqlite3_stricmp(given, phrase) == 0) return;
  call_error(
      call,
      "this deletes all history, sessions and messages in database \"%s\" for good; back the "
      "file up, and confirm with %Q as the first argument",
      call->schema, phrase);
}

static bool holds_rows(const Object *object) {
  return strcmp(object->type, "table") == 0 || strcmp(object->type, "view") == 0;
}

/* A definition without its own name, which for a trigger may be that of one of our tables. */
static const char *after_name(const char *sql, const char *name) {
  Token token = token_first(sql ? sql : "");
  while (token.length > 0 && !token_names(token, name)) token = token_next(token);
  return token.length > 0 ? token.start + token.length : sql;
}

/* A view, a trigger or a foreign key of the app's that names our tables would be left broken. */
static void refuse_dependents(Call *call, const Object *ours) {
  enum { TYPE, NAME, DEFINITION };
  sqlite3_stmt *stored = query(call, SQL(possible_dependents), "");
  while (query_row(call, stored)) {
    const char *name = query_column(call, stored, NAME),
               *sql = query_column(call, stored, DEFINITION);
    const char *type = query_column(call, stored, TYPE);
    bool trigger = sqlite3_stricmp(type, "trigger") == 0;
    if (objects_have(ours, name, trigger)) continue;
    const char *body = call_ok(call) ? after_name(sql, name) : "";
    for (const Object *object = ours; object; object = object->next) {
      if (!holds_rows(object) || !expression_mentions(body, object->name)) continue;
      call_error(call, "your %s \"%s\" depends on %s; drop or change it first", type, name,
                 object->name);
    }
  }
}

static int drop_attachments(Call *call, const char *type) {
  int dropped = 0;
  Names names = query_names(call, SQL(all_attachments), "t", type);
  for (const Name *name = names.first; name; name = name->next, dropped++) {
    object_drop(call, type, name->text);
  }
  return dropped;
}

/* Returns how many objects it dropped. */
static int drop_all(Call *call) {
  const Object *ours = parts_objects(call, parts_evident(call, pieces_present(call)));
  refuse_dependents(call, ours);
  drop_suspend_foreign_keys(call);
  int dropped = drop_attachments(call, "trigger") + drop_attachments(call, "index");
  for (const Object *object = ours; object; object = object->next) {
    if (object->state == OBJECT_MISSING) continue;
    object_drop(call, object->type, object->name);
    dropped++;
  }
  return dropped;
}

void uninstall_function(Call *call, const Args *args) {
  Option schema = {.key = "schema"};
  options_read(call, arg_value(args, 1), &schema, 1);
  options_use_schema(call, &schema);
  require_confirmation(call, optional_text(call, arg_value(args, 0), "the confirmation"));

  int dropped = schema_begin_write_if_present(call) ? drop_all(call) : 0;
  drop_explain_lock(call);
  return_text(args, query_text(call, SQL(uninstall_summary), "b", dropped));
}
