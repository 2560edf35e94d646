/* A strict JSON reader that indexes a text in one pass, and copies nothing. SQLite's JSON functions
 * are too slow for an import; docs/performance.md has the measurement.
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

/* Start one as {.call = call}. */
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

/* Takes `void *` to serve call_defer(). */
PRIVATE void json_reader_free(void *reader);

static inline bool json_is_object(const Json *value) {
  return value && *value->start == '{';
}
static inline bool json_is_array(const Json *value) {
  return value && *value->start == '[';
}
static inline bool json_is_string(const Json *value) {
  return value && *value->start == '"';
}
static inline bool json_is_true(const Json *value) {
  return value && *value->start == 't';
}
static inline bool json_is_null(const Json *value) {
  return value && *value->start == 'n';
}

/* The value as it is written. */
PRIVATE Text json_source(const Json *value);

/* Whether the value is `string`, written without escapes. */
PRIVATE bool json_is(const Json *value, const char *string);

/* Whether json_is() holds for any string of a list that ends in NULL. */
PRIVATE bool json_is_any(const Json *value, const char *const *strings);

PRIVATE const Json *json_get(const Json *object, const char *name);

/* The element of an array that follows `previous`, or its first if that is NULL. */
PRIVATE const Json *json_element(const Json *array, const Json *previous);

/* Like json_element(), for the member names of an object. A name's value is `name + 1`. */
PRIVATE const Json *json_name(const Json *object, const Json *previous);

/* A string's unescaped characters, with a NUL after them; "" if the value is not a string. */
PRIVATE Text json_text(Arena *arena, const Json *string);

/* A whole number that is not negative, in quotes or not; -1 for any other value. */
PRIVATE sqlite3_int64 json_count(const Json *number);

/* A copy of a number as it is written; NULL if the value is negative or not a number. */
PRIVATE const char *json_number(Arena *arena, const Json *number);

#endif
