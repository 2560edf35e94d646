#include "base/map.h"

typedef struct MapEntry {
  sqlite3_uint64 hash;
  const char *key;
  void *value;
} MapEntry;

sqlite3_uint64 hash_number(sqlite3_uint64 seed, sqlite3_uint64 number) {
  sqlite3_uint64 mixed = (seed ^ number) * 0x9e3779b97f4a7c15U + 1;
  return mixed ^ mixed >> 29;
}

/* Compilers turn this into one load. */
static sqlite3_uint64 little_endian(const unsigned char *b) {
  typedef sqlite3_uint64 U;
  return (U)b[0] | (U)b[1] << 8 | (U)b[2] << 16 | (U)b[3] << 24 | (U)b[4] << 32 | (U)b[5] << 40 |
         (U)b[6] << 48 | (U)b[7] << 56;
}

sqlite3_uint64 hash_text(sqlite3_uint64 seed, Text text) {
  const unsigned char *bytes = (const unsigned char *)text.start;
  size_t at = 0;
  for (; at + 8 <= text.length; at += 8) seed = hash_number(seed, little_endian(bytes + at));
  sqlite3_uint64 tail = 0;
  for (; at < text.length; at++) tail = tail << 8 | bytes[at];
  return hash_number(hash_number(seed, tail), text.length);
}

/* The entry that has the key, or the empty one where it belongs. */
static MapEntry *entry_for(const Map *map, const char *key, sqlite3_uint64 hash) {
  for (size_t i = (size_t)hash;; i++) {
    MapEntry *entry = &map->entries[i & (map->size - 1)];
    if (!entry->key || (entry->hash == hash && strcmp(entry->key, key) == 0)) return entry;
  }
}

void *map_get(const Map *map, const char *key) {
  return key && map->size > 0 ? entry_for(map, key, hash_text(0, text_of(key)))->value : NULL;
}

static bool grow(Arena *arena, Map *map) {
  Map larger = {.size = map->size ? 4 * map->size : 64, .count = map->count};
  larger.entries = arena_alloc(arena, larger.size * sizeof(MapEntry));
  if (!larger.entries) return false;
  for (size_t i = 0; i < map->size; i++) {
    const MapEntry *entry = &map->entries[i];
    if (entry->key) *entry_for(&larger, entry->key, entry->hash) = *entry;
  }
  *map = larger;
  return true;
}

static void put_entry(Arena *arena, Map *map, const char *key, sqlite3_uint64 hash, void *value) {
  if (2 * map->count >= map->size && !grow(arena, map)) return;
  MapEntry *entry = entry_for(map, key, hash);
  map->count += !entry->key;
  *entry = (MapEntry){hash, key, value};
}

void map_put(Arena *arena, Map *map, const char *key, void *value) {
  if (key) put_entry(arena, map, key, hash_text(0, text_of(key)), value);
}

void *map_get_hash(const Map *map, sqlite3_uint64 hash) {
  return map->size > 0 ? entry_for(map, "", hash)->value : NULL;
}

void map_put_hash(Arena *arena, Map *map, sqlite3_uint64 hash, void *value) {
  put_entry(arena, map, "", hash, value);
}
