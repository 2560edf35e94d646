#include "pool.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

#include "../faults/host.h"

/* Blocks are cut one after another from a slab, which keeps those of one statement together in the
 * processor's cache. Larger ones are malloc's. A slab is used again once all its blocks are free,
 * and RESTING_SLABS more have been emptied after it. */
enum { SLAB_BYTES = 16 << 10, LARGEST = 4 << 10, RESTING_SLABS = 32, ALIGNMENT = 8 };

typedef struct Slab {
  struct Slab *next_empty, *older;
  int used, blocks;
  char bytes[SLAB_BYTES];
} Slab;

/* The gap before a block. This file is not instrumented, so it may use poisoned memory. */
typedef struct Header {
  Slab *slab; /* NULL if the block is malloc's */
  int size;
  enum { FREED, IN_USE = 0x5ca1ab1e } state;
} Header;

static Slab *current, *newest, *first_empty, *last_empty;
static int empty_count;
static long blocks_in_use;

/* The current slab counts itself as a block, so that it is not taken for empty. */
static void release(Slab *slab) {
  if (--slab->blocks > 0) return;
  *(empty_count++ ? &last_empty->next_empty : &first_empty) = slab;
  last_empty = slab;
}

static void next_slab(void) {
  if (current) release(current);
  if (empty_count > RESTING_SLABS) {
    current = first_empty;
    first_empty = current->next_empty;
    empty_count--;
  } else {
    if (!(current = malloc(sizeof *current))) die("there is no memory for a slab");
    __asan_poison_memory_region(current->bytes, SLAB_BYTES);
    current->older = newest; /* so that LeakSanitizer finds them all */
    newest = current;
  }
  current->used = 0;
  current->blocks = 1;
}

static int room_for(int size) {
  return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void *take(int size) {
  Header *header = NULL;
  if (size > LARGEST) {
    if (!(header = malloc(sizeof *header + (size_t)size))) return NULL;
    __asan_poison_memory_region(header, sizeof *header);
  } else {
    int span = (int)sizeof *header + room_for(size);
    if (!current || current->used + span > SLAB_BYTES) next_slab();
    header = (Header *)(current->bytes + current->used);
    current->used += span;
    current->blocks++;
    __asan_unpoison_memory_region(header + 1, (size_t)size);
  }
  header->slab = size > LARGEST ? NULL : current;
  header->size = size;
  header->state = IN_USE;
  blocks_in_use++;
  return header + 1;
}

static int size_of(void *block) {
  return ((Header *)block - 1)->size;
}

static void give_back(void *block) {
  Header *header = (Header *)block - 1;
  if (header->state != IN_USE) die("a block is freed that is not in use");
  header->state = FREED;
  blocks_in_use--;
  if (header->slab) {
    __asan_poison_memory_region(block, (size_t)room_for(header->size));
    release(header->slab);
  } else {
    free(header);
  }
}

/* It always moves the block, so that a pointer into the old one is caught. */
static void *resize(void *block, int size) {
  void *moved = take(size);
  if (!moved) return NULL;
  memcpy(moved, block, (size_t)(size < size_of(block) ? size : size_of(block)));
  give_back(block);
  return moved;
}

static int exactly(int size) {
  return size;
}

static int start(void *unused) {
  (void)unused;
  return SQLITE_OK;
}

void pool_install(void) {
  sqlite3_mem_methods methods = {take, give_back, resize, size_of, exactly, start, NULL, NULL};
  if (sqlite3_config(SQLITE_CONFIG_MALLOC, &methods) != SQLITE_OK) die("SQLite is in use already");
}

long pool_blocks_in_use(void) {
  return blocks_in_use;
}
