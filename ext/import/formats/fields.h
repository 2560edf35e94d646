/* Ids and times, as the formats write them. */
#ifndef BEHALF_IMPORT_FORMATS_FIELDS_H
#define BEHALF_IMPORT_FORMATS_FIELDS_H

#include "import/input/json.h"

/* The text if it is a valid id (is_bad_id in sql/base/stored/phrases.sql), or else its hash. */
PRIVATE const char *id_from(Arena *arena, Text text);

/* id_from() for a JSON string; NULL if the value is empty or not a string. */
PRIVATE const char *id_read(Arena *arena, const Json *string);

/* "<scope>/<name>", for a name that is unique only within `scope`. */
PRIVATE const char *id_within(Arena *arena, const char *scope, const char *name);

PRIVATE const char *id_of_hash(Arena *arena, sqlite3_uint64 hash);

PRIVATE bool id_is_uuid(const char *id);

/* A time in ISO 8601 or in Unix seconds or milliseconds, as the last; 0 if it is none of them. */
PRIVATE sqlite3_int64 time_read(Arena *arena, const Json *value);

/* When a version 7 UUID was minted; 0 for any other id. */
PRIVATE sqlite3_int64 time_of_uuid(const char *id);

#endif
