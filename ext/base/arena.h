/* Memory for many small things that are released together. */
#ifndef BEHALF_BASE_ARENA_H
#define BEHALF_BASE_ARENA_H

#include "base/call.h"
#include "base/text.h"

/* Start one as {.call = call}. Running out of memory fails that call. */
typedef struct Arena {
  Call *call;
  struct Chunk *chunks;
  char *next;
  size_t left;
} Arena;

/* Frees all that it holds, and leaves it ready for more. Takes `void *` to serve call_defer(). */
PRIVATE void arena_clear(void *arena);

/* Zero-filled memory; NULL on failure. */
PRIVATE void *arena_alloc(Arena *arena, size_t size);

/* The same, but not filled. */
PRIVATE char *arena_bytes(Arena *arena, size_t size);

/* A new `Type` with those initializers; NULL on failure. */
#define ARENA_NEW(arena, Type, ...) ((Type *)arena_clone(arena, &(Type){__VA_ARGS__}, sizeof(Type)))
PRIVATE void *arena_clone(Arena *arena, const void *value, size_t size);

/* A copy, with a NUL after it; "" on failure. */
PRIVATE Text arena_copy(Arena *arena, Text text);

/* Formatted text, as by sqlite3_mprintf(); "" on failure. */
PRIVATE const char *arena_printf(Arena *arena, const char *format, ...);

#endif
