/* A hash table from text to pointers, in an arena. It starts as {0}. */
#ifndef BEHALF_BASE_MAP_H
#define BEHALF_BASE_MAP_H

#include "base/arena.h"

typedef struct Map {
  struct MapEntry *entries;
  size_t size, count;
} Map;

/* NULL if the key is absent, or is NULL itself. */
PRIVATE void *map_get(const Map *map, const char *key);

/* The key is borrowed. A NULL key is ignored. */
PRIVATE void map_put(Arena *arena, Map *map, const char *key, void *value);

/* The same two for a map whose keys are hashes. */
PRIVATE void *map_get_hash(const Map *map, sqlite3_uint64 hash);
PRIVATE void map_put_hash(Arena *arena, Map *map, sqlite3_uint64 hash, void *value);

/* These hashes are not cryptographic. They give the same result on every machine, and must never
 * change, because the ids that an import derives are made from them. */
PRIVATE sqlite3_uint64 hash_text(sqlite3_uint64 seed, Text text);
PRIVATE sqlite3_uint64 hash_number(sqlite3_uint64 seed, sqlite3_uint64 number);

#endif
