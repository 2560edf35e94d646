/* json_read(). Each function takes where its part of the grammar starts, and returns where it ends,
 * or NULL. A NUL after the text stops every loop, so none counts bytes. */
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "import/input/json.h"

static char *refuse_json(JsonReader *reader, const char *fault) {
  reader->fault = fault;
  return NULL;
}

static char *skip_json_space(char *at) {
  while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t') at++;
  return at;
}

/* Skips the ASCII in a string that needs no escape. Most of the reading time is spent here. */
static char *skip_plain(char *at) {
#ifdef __SSE2__
  for (;; at += JSON_PADDING) {
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                 _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
    /* The comparison is signed, so it also finds the bytes above ASCII. */
    int found = _mm_movemask_epi8(_mm_or_si128(marks, _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '))));
    if (found) return at + __builtin_ctz((unsigned)found);
  }
#else
  while ((signed char)*at >= ' ' && *at != '"' && *at != '\\') at++;
  return at;
#endif
}

static char *read_escape(char *at) {
  static const char replacement[] = {'f', 'f', 'f', 'd'};
  if (at[1] == 'n' || (at[1] && strchr("\"\\/trbf", at[1]))) return at + 2;
  long unit = json_code_unit(at);
  if (unit < 0) return NULL;
  if (unit >> 10 == HIGH_SURROGATE && json_code_unit(at + 6) / 1024 == LOW_SURROGATE)
    return at + 12;
  if (unit >> 10 == HIGH_SURROGATE || unit >> 10 == LOW_SURROGATE)
    memcpy(at + 2, replacement, sizeof replacement);
  return at + 6;
}

static char *read_string(JsonReader *reader, char *at) {
  for (at = skip_plain(at + 1); *at != '"'; at = skip_plain(at)) {
    if (*at == '\\') {
      at = read_escape(at);
      if (!at) return NULL;
    } else if ((unsigned char)*at < ' ') {
      return NULL;
    } else {
      const char *end = at;
      if (utf8_read(&end) < 0) return refuse_json(reader, "is not UTF-8; save the file as UTF-8");
      at += end - at;
    }
  }
  return at + 1;
}

static char *read_digits(char *at) {
  if (*at < '0' || *at > '9') return NULL;
  while (*at >= '0' && *at <= '9') at++;
  return at;
}

static char *read_number(char *at) {
  at += *at == '-';
  at = *at == '0' ? at + 1 : read_digits(at);
  if (at && *at == '.') at = read_digits(at + 1);
  if (at && (*at == 'e' || *at == 'E')) at = read_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
  return at;
}

static char *read_word(char *at, const char *word) {
  return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

static char *read_json_value(JsonReader *reader, char *at, int depth);

static char *read_container(JsonReader *reader, char *at, int depth) {
  if (depth >= JSON_MAX_DEPTH) return refuse_json(reader, "is nested more than 500 deep");
  const char closing = *at == '{' ? '}' : ']';
  at = skip_json_space(at + 1);
  if (*at == closing) return at + 1;
  for (;; at = skip_json_space(at + 1)) {
    if (closing == '}') {
      at = *at == '"' ? read_json_value(reader, at, depth) : NULL;
      if (!at || *at != ':') return NULL;
      at = skip_json_space(at + 1);
    }
    at = read_json_value(reader, at, depth + 1);
    if (!at || *at != ',') return at && *at == closing ? at + 1 : NULL;
  }
}

static bool make_room(JsonReader *reader) {
  if (reader->capacity >= JSON_MAX_VALUES) return refuse_json(reader, "has over 16 million values");
  size_t capacity = reader->capacity ? 2 * reader->capacity : 1024;
  Json *values = sqlite3_realloc64(reader->values, capacity * sizeof *values);
  if (!values) call_out_of_memory(reader->call);
  if (values) *reader = (JsonReader){reader->call, values, reader->count, capacity, NULL};
  return values != NULL;
}

/* Also skips the white space after the value. */
static char *read_json_value(JsonReader *reader, char *at, int depth) {
  if (reader->count == reader->capacity && !make_room(reader)) return NULL;
  size_t index = reader->count++;
  char *end = *at == '"'                 ? read_string(reader, at)
              : *at == '{' || *at == '[' ? read_container(reader, at, depth)
              : *at == 't'               ? read_word(at, "true")
              : *at == 'f'               ? read_word(at, "false")
              : *at == 'n'               ? read_word(at, "null")
                                         : read_number(at);
  if (!end) return NULL;
  reader->values[index] = (Json){at, (uint32_t)(end - at), (uint32_t)(reader->count - index)};
  return skip_json_space(end);
}

const Json *json_read(JsonReader *reader, char *text, size_t length) {
  const char after = text[length];
  text[length] = '\0';
  reader->count = 0;
  reader->fault = NULL;
  const char *end = read_json_value(reader, skip_json_space(text), 0);
  text[length] = after;
  return end == text + length ? reader->values : NULL;
}
