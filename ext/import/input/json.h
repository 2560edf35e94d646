/* A strict JSON reader that indexes a text in one pass, and copies nothing.
 *
 * SQLite's JSON functions are too slow for an import; docs/performance.md has the measurement.
 *
 * Every accessor takes NULL, or a value of the wrong kind, for an absent one. So paths chain. */
#ifndef BEHALF_IMPORT_INPUT_JSON_H
#define BEHALF_IMPORT_INPUT_JSON_H

#include <stdint.h>

#include "base/arena.h"

enum {
  JSON_MAX_DEPTH = 500,
  JSON_MAX_VALUES = 1 << 24,
  JSON_PADDING = 16 /* the bytes after a text that the reader may look at */
};

/* A value, or a member's name. What it contains comes directly after it. */
typedef struct Json {
  const char *start;
  uint32_t length;
  uint32_t span; /* how many Json it and its contents take */
} Json;

/* Start one as {.call = call}. */
typedef struct JsonReader {
  Call *call;
  Json *values;
  size_t count, capacity;
  const char *fault; /* why the last text was refused; NULL if it breaks the grammar */
} JsonReader;

/* The top six bits of a UTF-16 code unit that is half of a pair. */
enum { HIGH_SURROGATE = 0x36, LOW_SURROGATE = 0x37 };

/* The value of the \uXXXX at `at`; -1 if there is none. */
PRIVATE long json_code_unit(const char *at);

/* Returns the value, which lasts until the next is read; NULL for a fault or a failed call. The
 * text is changed in one way: an escape for half of a surrogate pair becomes that of U+FFFD. */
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

/* Whether it is that string, written with no escape. */
PRIVATE bool json_is(const Json *value, const char *string);

/* The same for any of a list that ends in NULL. */
PRIVATE bool json_is_any(const Json *value, const char *const *strings);

PRIVATE const Json *json_get(const Json *object, const char *name);

/* The element of an array that follows `previous`, or its first if that is NULL. */
PRIVATE const Json *json_element(const Json *array, const Json *previous);

/* The same for the names of an object. A name's value is `name + 1`. */
PRIVATE const Json *json_name(const Json *object, const Json *previous);

/* A string's characters, with a NUL after them; "" if it is none. */
PRIVATE Text json_text(Arena *arena, const Json *string);

/* A whole number that is not below zero, in quotes or not; -1 if it is none. */
PRIVATE sqlite3_int64 json_count(const Json *number);

/* A number as it is written, in the arena; NULL if it is none. */
PRIVATE const char *json_number(Arena *arena, const Json *number);

#endif
