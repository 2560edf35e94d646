/* The accessors. They rely on json_read() having checked the text. */
#include "import/input/json.h"

Text json_source(const Json *value) {
  return value ? (Text){value->start, value->length} : text_of("");
}

static bool is_quoted(const Json *value, const char *string, size_t length) {
  return value->length == length + 2 && memcmp(value->start + 1, string, length) == 0;
}

bool json_is(const Json *value, const char *string) {
  return json_is_string(value) && is_quoted(value, string, strlen(string));
}

bool json_is_any(const Json *value, const char *const *strings) {
  while (*strings && !json_is(value, *strings)) strings++;
  return *strings != NULL;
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

const Json *json_get(const Json *object, const char *name) {
  size_t length = strlen(name);
  for (const Json *key = NULL; (key = json_name(object, key));) {
    if (is_quoted(key, name, length)) return key + 1;
  }
  return NULL;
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

sqlite3_int64 json_count(const Json *number) {
  enum { MOST_DIGITS = 15 }; /* so that no sum of them overflows */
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

const char *json_number(Arena *arena, const Json *number) {
  bool is_number = number && *number->start >= '0' && *number->start <= '9';
  return is_number ? arena_copy(arena, json_source(number)).start : NULL;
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
