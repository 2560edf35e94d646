/* Ids and times, as the formats write them. */
#ifndef BEHALF_IMPORT_FORMATS_FIELDS_H
#define BEHALF_IMPORT_FORMATS_FIELDS_H

#include "import/input/json.h"

/* The text itself if it can be an id (see is_bad_id in sql/common.sql), or else a hash of it. */
PRIVATE const char *id_from(Arena *arena, Text text);

/* The same for a string; NULL if it is none, or empty. */
PRIVATE const char *id_read(Arena *arena, const Json *string);

/* An id for something that is named only within `scope`. */
PRIVATE const char *id_within(Arena *arena, const char *scope, const char *name);

PRIVATE const char *id_of_hash(Arena *arena, sqlite3_uint64 hash);

PRIVATE bool id_is_uuid(const char *id);

/* A time in ISO 8601 or in Unix seconds, as Unix milliseconds; 0 if it is neither. */
PRIVATE sqlite3_int64 time_read(Arena *arena, const Json *value);

/* When a version 7 UUID was minted; 0 for any other id. */
PRIVATE sqlite3_int64 time_of_uuid(const char *id);

#endif
