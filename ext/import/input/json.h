/* A strict JSON reader that indexes a text in one pass, and copies nothing. SQLite's JSON functions
 * are too slow for an import; `make bench` measures them.
 *
 * Every accessor treats NULL, or a value of the wrong kind, as absent. So calls can be nested. */
#ifndef BEHALF_IMPORT_INPUT_JSON_H
#define BEHALF_IMPORT_INPUT_JSON_H

#include <stdint.h>

#include "base/base.h"

enum {
  JSON_MAX_DEPTH = 500,
  JSON_MAX_VALUES = 1 << 24,
  JSON_PADDING = 16 /* the bytes after a text that the reader may look at */
};

/* A value, or a member's name. They lie in one array, each container just before its contents. */
typedef struct Json {
  const char *start;
  uint32_t length;
  uint32_t span; /* how many array entries the value and its contents take */
} Json;

/* Start one as {.call = call}, and free its `values` at the end. */
typedef struct JsonReader {
  Call *call;
  Json *values;
  size_t count, capacity;
  const char *fault; /* why the last text was refused; NULL for a plain syntax error */
} JsonReader;

/* The top six bits of a UTF-16 code unit that is half of a pair. */
enum { HIGH_SURROGATE = 0x36, LOW_SURROGATE = 0x37 };

/* The value of the \uXXXX at `at`; -1 if there is none. */
PRIVATE long json_code_unit(const char *at);

/* Returns the value, which is valid until the next read; NULL for bad text or a failed call. The
 * text is changed in one way: an escape for a lone surrogate is overwritten with \ufffd. */
PRIVATE const Json *json_read(JsonReader *reader, char *text, size_t length);

static inline bool json_opens(const Json *value, char first) {
  return value && *value->start == first;
}
#define json_is_object(value) json_opens(value, '{')
#define json_is_array(value) json_opens(value, '[')
#define json_is_string(value) json_opens(value, '"')
#define json_is_null(value) json_opens(value, 'n')
#define json_is_unsigned(value) ((value) && *(value)->start >= '0' && *(value)->start <= '9')

/* The value as it is written. */
PRIVATE Text json_source(const Json *value);
PRIVATE const char *json_copy(Arena *arena, const Json *value);

/* Whether the value is a string that fits one of the patterns, as in "user|<tag>*|*_call". Only
 * the start or the end of a pattern can be a "*". Escapes are not decoded. */
PRIVATE bool json_is(const Json *value, const char *patterns);

/* The value at a path of names, such as "message.usage". The empty path is the value itself. */
PRIVATE const Json *json_get(const Json *value, const char *path);

/* These read the value at a path. A count is a whole number that is not negative, in quotes or not,
 * and is -1 for any other value. A string is unescaped, and is NULL for any other value. */
PRIVATE bool json_says(const Json *value, const char *path, const char *patterns);
PRIVATE bool json_true(const Json *value, const char *path);
PRIVATE sqlite3_int64 json_count(const Json *value, const char *path);
PRIVATE const char *json_string(Arena *arena, const Json *value, const char *path);

/* The element of an array that follows `previous`, or its first if that is NULL. */
PRIVATE const Json *json_element(const Json *array, const Json *previous);

/* Like json_element(), for the member names of an object. A name's value is `name + 1`. */
PRIVATE const Json *json_name(const Json *object, const Json *previous);

/* A string's unescaped characters, with a NUL after them; "" if the value is not a string. */
PRIVATE Text json_text(Arena *arena, const Json *string);

#endif
