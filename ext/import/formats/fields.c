/* Ids and times, as the formats write them. */
#include <stdlib.h>

#include "import/formats/content.h"

static const sqlite3_int64 YEAR_9999 = 253370764800000;

const char *id_of_hash(Arena *arena, sqlite3_uint64 hash) {
  enum { DIGITS = 16 };
  char *id = arena_alloc(arena, DIGITS + 1);
  for (int i = DIGITS; id && i-- > 0; hash >>= 4) id[i] = "0123456789abcdef"[hash & 15];
  return id ? id : "";
}

const char *id_from(Arena *arena, Text text) {
  enum { LONGEST_ID = 255 };
  bool valid = text.length > 0 && text.length <= LONGEST_ID;
  for (const char *at = text.start; valid && at < text.start + text.length;)
    valid = ((signed char)*at >= 0 ? *at++ : utf8_read(&at)) >= ' ';
  return valid ? text.start : id_of_hash(arena, hash_text(0, text));
}

const char *id_read(Arena *arena, const Json *value, const char *path) {
  Text text = json_text(arena, json_get(value, path));
  return text.length > 0 ? id_from(arena, text) : NULL;
}

const char *id_within(Arena *arena, const char *scope, const char *name) {
  return id_from(arena, text_of(arena_printf(arena, "%s/%s", scope, name)));
}

bool id_is_uuid(const char *id) {
  return sqlite3_strlike("________-____-____-____-____________", id, 0) == 0 &&
         !id[strspn(id, "0123456789abcdefABCDEF-")];
}

sqlite3_int64 time_read(Arena *arena, const Json *value) {
  sqlite3_int64 milliseconds = json_count(value, "");
  if (milliseconds >= 1000000000000 && milliseconds < 10000000000000) return milliseconds;
  if (!json_is_string(value) && !json_is_unsigned(value)) return 0;
  const char *text =
      json_is_string(value) ? json_text(arena, value).start : json_copy(arena, value);
  if (!call_ok(arena->call)) return 0;
  sqlite3_int64 time = time_parse(arena->call, text);
  if (arena->call->rc == SQLITE_ERROR) call_forgive(arena->call);
  return time > 0 && time < YEAR_9999 ? time : 0;
}

sqlite3_int64 time_of_uuid(const char *id) {
  enum { SECOND_GROUP = 9, VERSION = 14 };
  if (!id_is_uuid(id) || id[VERSION] != '7') return 0;
  sqlite3_int64 time = strtoll(id, NULL, 16) << 16 | strtoll(id + SECOND_GROUP, NULL, 16);
  return time < YEAR_9999 ? time : 0;
}
