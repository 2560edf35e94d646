#include "base/arena.h"

#include <stdarg.h>
#include <string.h>

enum { CHUNK_SIZE = 64 * 1024, ALIGNMENT = 8 };

typedef struct Chunk {
  struct Chunk *older;
  sqlite3_int64 bytes[];
} Chunk;

void arena_clear(void *resource) {
  Arena *arena = resource;
  while (arena->chunks) {
    Chunk *chunk = arena->chunks;
    arena->chunks = chunk->older;
    sqlite3_free(chunk);
  }
  *arena = (Arena){.call = arena->call};
}

static char *add_chunk(Arena *arena, size_t size) {
  Chunk *chunk = sqlite3_malloc64(sizeof *chunk + size);
  if (!chunk) {
    call_out_of_memory(arena->call);
    return NULL;
  }
  chunk->older = arena->chunks;
  arena->chunks = chunk;
  return (char *)chunk->bytes;
}

char *arena_bytes(Arena *arena, size_t size) {
  if (!call_ok(arena->call)) return NULL;
  size = (size / ALIGNMENT + 1) * ALIGNMENT;
  if (size > arena->left) {
    if (size > CHUNK_SIZE / 4) return add_chunk(arena, size);
    arena->next = add_chunk(arena, CHUNK_SIZE);
    arena->left = arena->next ? CHUNK_SIZE : 0;
    if (!arena->next) return NULL;
  }
  char *bytes = arena->next;
  arena->next += size;
  arena->left -= size;
  return bytes;
}

void *arena_alloc(Arena *arena, size_t size) {
  char *bytes = arena_bytes(arena, size);
  return bytes ? memset(bytes, 0, size) : NULL;
}

void *arena_clone(Arena *arena, const void *value, size_t size) {
  char *bytes = arena_bytes(arena, size);
  return bytes ? memcpy(bytes, value, size) : NULL;
}

Text arena_copy(Arena *arena, Text text) {
  char *copy = arena_bytes(arena, text.length + 1);
  if (!copy) return text_of("");
  if (text.length > 0) memcpy(copy, text.start, text.length);
  copy[text.length] = '\0';
  return (Text){copy, text.length};
}

const char *arena_printf(Arena *arena, const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *text = sqlite3_vmprintf(format, args);
  va_end(args);
  if (!text) call_out_of_memory(arena->call);
  const char *copy = arena_copy(arena, text_of(text ? text : "")).start;
  sqlite3_free(text);
  return copy;
}
