#include "base/options.h"

#include <string.h>

#include "base/function.h"
#include "base/query.h"
#include "base/text.h"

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
    if (kept > 0) list_add(call, list, call_copy(call, text, kept));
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
  if (option->kind == OPTION_VALUE) {
    option->text = text;
    option->value = call_copy_value(call, value);
  } else if ((option->kind == OPTION_TEXT && (is_string || same_text(type, "integer"))) ||
             (option->kind == OPTION_JSON && (is_string || is_nested))) {
    option->text = text;
  } else if (option->kind == OPTION_FLAG && !is_string &&
             (same_text(text, "0") || same_text(text, "1"))) {
    option->flag = same_text(text, "1");
  } else if (option->kind == OPTION_LIST && (is_string || same_text(type, "array"))) {
    /* json_object('mask', '["a"]') makes a string of the array. */
    option->text = text;
    option->list = options_list(call, text, call_printf(call, "option \"%s\"", option->key));
  } else {
    call_error(call, "option \"%s\" must be %s, not %!.80s", option->key, expected[option->kind],
               as_written(call, type, text));
  }
}

/* The length of the string, or of any other value, at the start of valid JSON text. */
static size_t json_extent(const char *json) {
  const char *at = json;
  for (int depth = 0; depth > 0 || !strchr(",:]}", *at); at++) {
    depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    if (*at != '"') continue;
    while (*++at != '"') at += *at == '\\';
    if (depth == 0) return (size_t)(at + 1 - json);
  }
  return (size_t)(at - json);
}

static const char *skip_separators(const char *json) {
  return json + strspn(json, " \t\r\n,:");
}

/* Sets the option from its value's JSON. An app may open a scope with options for each write, so a
 * string with no escape is copied as it is, and only other values are decoded by SQLite. */
static void read_member(Call *call, Option *option, Text json) {
  if (option->kind == OPTION_TEXT && json.start[0] == '"' &&
      !memchr(json.start, '\\', json.length)) {
    option->given = true;
    option->text = call_copy(call, json.start + 1, json.length - 2);
    return;
  }
  sqlite3_stmt *decoded = query(call, SQL(json_decode), "s", json);
  if (!query_row(call, decoded)) return;
  read_option_value(call, option, query_column(call, decoded, 0), sqlite3_column_value(decoded, 1));
  sqlite3_reset(decoded);
}

static Option *find_option(Call *call, Text key, Option *options, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!text_equal(key, text_of(options[i].key))) continue;
    if (options[i].given)
      call_error(call, "option \"%s\" is given twice; give it once", options[i].key);
    return &options[i];
  }
  const char *known = options[0].key;
  for (size_t i = 1; i < count; i++) known = call_printf(call, "%s, %s", known, options[i].key);
  call_error(call, "unknown option \"%!.80s\"; the options are %s",
             call_copy(call, key.start, key.length), known);
  return NULL;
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
  if (!json) return;
  if (strlen(json) > MAX_OPTIONS_BYTES) {
    call_fail(call, SQLITE_TOOBIG, "options are over %d bytes; shorten them", MAX_OPTIONS_BYTES);
  } else if (!same_text(query_text(call, SQL(json_kind), "k", json), "object")) {
    call_error(call, "options must be a JSON object such as {\"%s\":...}, not %!.80Q",
               options[0].key, json);
  } else if (has_escaped_nul(json)) {
    call_error(call, "options hold a NUL character; remove it");
  }
  if (!call_ok(call)) return;

  /* json_each() would be simpler, but a statement that reads any virtual table locks the file. */
  for (const char *at = skip_separators(strchr(json, '{') + 1); *at == '"' && call_ok(call);) {
    size_t name_length = json_extent(at);
    Text key = {at + 1, name_length - 2}, value = {skip_separators(at + name_length), 0};
    value.length = json_extent(value.start);
    Option *option = find_option(call, key, options, count);
    if (call_ok(call)) read_member(call, option, value);
    at = skip_separators(value.start + value.length);
  }
}

const char *option_or_blank(const Option *option) {
  return option->given ? option->text : "";
}

bool is_json_object(Call *call, const char *text) {
  return same_text(query_text(call, SQL(json_kind), "t", text), "object");
}

bool options_look_alike(Call *call, const char *text) {
  return text && text[0] == '{' && is_json_object(call, text);
}

void options_use_schema(Call *call, const Option *schema) {
  if (!schema->text) return;
  if (!names_have(database_names(call), schema->text)) {
    call_error(call, "schema \"%s\" is neither main nor an attached database", schema->text);
  }
  call->schema = schema->text;
}
