#include "base/options.h"

#include <string.h>

#include "base/function.h"
#include "base/query.h"

enum { MAX_OPTIONS_BYTES = 1 << 20, MAX_NAMES = 2000 };

static bool same_text(const char *type, const char *wanted) {
  return type && strcmp(type, wanted) == 0;
}

typedef struct NameList {
  Names names;
  int count;
  const char *what;
} NameList;

static void list_add(Call *call, NameList *list, const char *name) {
  if (++list->count > MAX_NAMES) {
    call_fail(call, SQLITE_TOOBIG, "%s has over %d names; give fewer", list->what, MAX_NAMES);
  }
  names_add(call, &list->names, name);
}

static void split_at_commas(Call *call, const char *text, NameList *list) {
  static const char space[] = " \t\r\n";
  while (*text && call_ok(call)) {
    text += strspn(text, space);
    size_t length = strcspn(text, ","), kept = length;
    while (kept > 0 && strchr(space, text[kept - 1])) kept--;
    if (kept > 0) list_add(call, list, call_printf(call, "%.*s", (int)kept, text));
    text += length + (text[length] == ',');
  }
}

Names options_list(Call *call, const char *text, const char *what) {
  NameList list = {.what = what};
  if (!same_text(query_text(call, SQL(json_kind), "t", text), "array")) {
    split_at_commas(call, text ? text : "", &list);
    return list.names;
  }
  sqlite3_stmt *items = query(call, SQL(json_items), "t", text);
  while (query_row(call, items)) {
    if (!same_text(query_column(call, items, 0), "text"))
      call_error(call, "%s must list names as strings", what);
    list_add(call, &list, query_column(call, items, 1));
  }
  return list.names;
}

/* A member's value as JSON spells it. SQLite gives true and false as numbers. */
static const char *as_written(Call *call, const char *type, const char *text) {
  if (same_text(type, "true") || same_text(type, "false")) return type;
  return same_text(type, "text") ? call_printf(call, "\"%s\"", text) : text;
}

/* Takes a member's value, whose JSON type is `type`. */
static void read_option_value(Call *call, Option *option, const char *type, sqlite3_value *value) {
  static const char *const expected[] = {
      [OPTION_TEXT] = "a string",
      [OPTION_FLAG] = "true or false",
      [OPTION_LIST] = "an array of names, or a string of them with commas between",
      [OPTION_NUMBER] = "a number",
      [OPTION_JSON] = "an array or an object",
  };
  option->given = true;
  if (option->kind == OPTION_NUMBER && (same_text(type, "integer") || same_text(type, "real"))) {
    option->number = call_copy_value(call, value);
    return;
  }
  const char *text = optional_text(call, call_copy_value(call, value), option->key);
  if (!text) return;

  bool is_string = same_text(type, "text"),
       is_nested = same_text(type, "array") || same_text(type, "object");
  if ((option->kind == OPTION_TEXT && (is_string || same_text(type, "integer"))) ||
      (option->kind == OPTION_JSON && (is_string || is_nested))) {
    option->text = text;
  } else if (option->kind == OPTION_FLAG && !is_string &&
             (same_text(text, "0") || same_text(text, "1"))) {
    option->flag = same_text(text, "1");
  } else if (option->kind == OPTION_LIST && (is_string || same_text(type, "array"))) {
    /* json_object('mask', '["a"]') makes a string of the array. */
    option->list = options_list(call, text, call_printf(call, "option \"%s\"", option->key));
  } else {
    call_error(call, "option \"%s\" must be %s, not %!.80s", option->key, expected[option->kind],
               as_written(call, type, text));
  }
}

/* `rest` is a minified object whose first key no option took. */
static void refuse_leftover(Call *call, const char *rest, const Option *options, size_t count) {
  const char *start = rest + strlen("{\""), *end = strstr(start, "\":");
  const char *key = call_printf(call, "%.*s", end ? (int)(end - start) : 0, start);
  const char *known = "";
  for (size_t i = 0; i < count; i++) {
    if (strcmp(options[i].key, key) == 0) {
      call_error(call, "option \"%s\" is given twice; give it once", key);
    }
    known = call_printf(call, "%s%s%s", known, i ? ", " : "", options[i].key);
  }
  call_error(call, "unknown option \"%!.80s\"; the options are %s", key, known);
}

/* Whether JSON text has the escape \u0000, at which SQLite would silently cut a string. */
static bool has_escaped_nul(const char *json) {
  for (const char *p = json; (p = strchr(p, '\\')) && p[1]; p += 2) {
    if (strncmp(p + 1, "u0000", strlen("u0000")) == 0) return true;
  }
  return false;
}

void options_read(Call *call, sqlite3_value *json, Option *options, size_t count) {
  options_parse(call, optional_text(call, json, "options"), options, count);
}

void options_parse(Call *call, const char *json, Option *options, size_t count) {
  enum { TYPE, VALUE, REST };
  const char *rest = json;
  if (!rest) return;
  if (strlen(rest) > MAX_OPTIONS_BYTES) {
    call_fail(call, SQLITE_TOOBIG, "options are over %d bytes; shorten them", MAX_OPTIONS_BYTES);
  } else if (!same_text(query_text(call, SQL(json_kind), "t", rest), "object")) {
    call_error(call, "options must be a JSON object such as {\"%s\":...}, not %!.80Q",
               options[0].key, rest);
  } else if (has_escaped_nul(rest)) {
    call_error(call, "options hold a NUL character; remove it");
  }

  /* json_each() would be simpler, but a statement that reads any virtual table locks the file. */
  sqlite3_stmt *take = query(call, SQL(json_take), "");
  for (size_t i = 0; i < count && rest && !same_text(rest, "{}"); i++) {
    query_bind(call, take, "tt", rest, options[i].key);
    if (!query_row(call, take)) return;
    const char *type = query_column(call, take, TYPE);
    if (type) read_option_value(call, &options[i], type, sqlite3_column_value(take, VALUE));
    rest = query_column(call, take, REST);
  }
  sqlite3_reset(take);
  if (rest && !same_text(rest, "{}")) refuse_leftover(call, rest, options, count);
}

const char *option_or_blank(const Option *option) {
  return option->given ? option->text : "";
}

bool options_look_alike(Call *call, const char *text) {
  return text[0] == '{' && same_text(query_text(call, SQL(json_kind), "t", text), "object");
}

void options_use_schema(Call *call, const Option *schema) {
  if (!schema->text) return;
  if (!names_have(database_names(call), schema->text)) {
    call_error(call, "schema \"%s\" is neither main nor an attached database", schema->text);
  }
  call->schema = schema->text;
}
