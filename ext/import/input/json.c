/* The accessors. They rely on json_read() having checked the text. */
#include "import/input/json.h"

Text json_source(const Json *value) {
  return value ? (Text){value->start, value->length} : text_of("");
}

const char *json_copy(Arena *arena, const Json *value) {
  return arena_copy(arena, json_source(value)).start;
}

bool json_is(const Json *value, const char *patterns) {
  if (!json_is_string(value)) return false;
  size_t length = value->length - 2;
  for (const char *at = patterns, *end = at; *end; at = end + 1) {
    end = at + strcspn(at, "|");
    bool any_start = *at == '*', any_end = !any_start && end[-1] == '*';
    size_t fixed = (size_t)(end - at) - any_start - any_end;
    if (any_start || any_end ? length < fixed : length != fixed) continue;
    const char *part = value->start + 1 + (any_start ? length - fixed : 0);
    if (memcmp(part, at + any_start, fixed) == 0) return true;
  }
  return false;
}

const Json *json_element(const Json *array, const Json *previous) {
  if (!json_is_array(array)) return NULL;
  const Json *next = previous ? previous + previous->span : array + 1;
  return next < array + array->span ? next : NULL;
}

const Json *json_name(const Json *object, const Json *previous) {
  if (!json_is_object(object)) return NULL;
  const Json *next = previous ? previous + 1 + previous[1].span : object + 1;
  return next < object + object->span ? next : NULL;
}

const Json *json_get(const Json *value, const char *path) {
  while (value && *path) {
    size_t length = strcspn(path, ".");
    const Json *name = json_name(value, NULL);
    while (name && (name->length != length + 2 || memcmp(name->start + 1, path, length) != 0))
      name = json_name(value, name);
    value = name ? name + 1 : NULL;
    path += length + (path[length] == '.');
  }
  return value;
}

bool json_says(const Json *value, const char *path, const char *patterns) {
  return json_is(json_get(value, path), patterns);
}

bool json_true(const Json *value, const char *path) {
  return json_opens(json_get(value, path), 't');
}

/* Writes what the escape at `*at` stands for, and moves past it. */
static char *unescape(char *out, const char **at) {
  static const char letters[] = "ntrbf", controls[] = "\n\t\r\b\f";
  long code = json_code_unit(*at);
  if (code < 0) {
    const char *letter = strchr(letters, (*at)[1]);
    *out = *(letter ? &controls[letter - letters] : *at + 1);
    *at += 2;
    return out + 1;
  }
  *at += 6;
  if (code >> 10 == HIGH_SURROGATE) {
    code = 0x10000 + ((code & 0x3ff) << 10 | (json_code_unit(*at) & 0x3ff));
    *at += 6;
  }
  return utf8_write(out, code);
}

Text json_text(Arena *arena, const Json *string) {
  char *text = json_is_string(string) ? arena_bytes(arena, string->length) : NULL;
  if (!text) return text_of("");
  char *out = text;
  const char *at = string->start + 1, *end = string->start + string->length - 1;
  while (at < end) {
    const char *escape = memchr(at, '\\', (size_t)(end - at));
    size_t plain = (size_t)((escape ? escape : end) - at);
    memcpy(out, at, plain);
    at += plain;
    out = escape ? unescape(out + plain, &at) : out + plain;
  }
  *out = '\0';
  return (Text){text, (size_t)(out - text)};
}

const char *json_string(Arena *arena, const Json *value, const char *path) {
  value = json_get(value, path);
  return json_is_string(value) ? json_text(arena, value).start : NULL;
}

sqlite3_int64 json_count(const Json *value, const char *path) {
  enum { MOST_DIGITS = 15 }; /* so that no sum of them overflows */
  const Json *number = json_get(value, path);
  if (!number) return -1;
  sqlite3_int64 count = 0;
  bool quoted = json_is_string(number) && number->length > 2;
  const char *at = number->start + quoted, *end = number->start + number->length - quoted;
  for (; at < end && *at != '.'; at++) {
    if (*at < '0' || *at > '9' || at - number->start - quoted == MOST_DIGITS) return -1;
    count = count * 10 + (*at - '0');
  }
  /* Some writers spell 5 as 5.0. */
  while (at < end && (*at == '.' || *at == '0')) at++;
  return at == end ? count : -1;
}

long json_code_unit(const char *at) {
  if (at[0] != '\\' || at[1] != 'u') return -1;
  long unit = 0;
  for (int i = 2; i < 6; i++) {
    int letter = at[i] | 0x20;
    bool is_digit = at[i] >= '0' && at[i] <= '9';
    if (!is_digit && (letter < 'a' || letter > 'f')) return -1;
    unit = unit * 16 + (is_digit ? at[i] - '0' : letter - 'a' + 10);
  }
  return unit;
}
