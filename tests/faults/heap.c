#include "heap.h"

#include <string.h>

static sqlite3_mem_methods real;
static bool (*allocation_fails)(void);
static long blocks;

static void *allocate(int size) {
  void *block = allocation_fails() ? NULL : real.xMalloc(size);
  blocks += block != NULL;
  return block;
}

static void *reallocate(void *block, int size) {
  return allocation_fails() ? NULL : real.xRealloc(block, size);
}

static void release(void *block) {
  enum { SPOILED = 64 }; /* more would only cost each fork its pages */
  int size = real.xSize(block);
  memset(block, 0xdd, (size_t)(size < SPOILED ? size : SPOILED));
  real.xFree(block);
  blocks--;
}

void heap_install(bool (*fails)(void)) {
  allocation_fails = fails;
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &real);
  sqlite3_mem_methods wrapped = real;
  wrapped.xMalloc = allocate;
  wrapped.xRealloc = reallocate;
  wrapped.xFree = release;
  /* Without mutexes, since the process forks in the midst of SQLite. */
  if (sqlite3_config(SQLITE_CONFIG_MALLOC, &wrapped) != SQLITE_OK ||
      sqlite3_config(SQLITE_CONFIG_SINGLETHREAD) != SQLITE_OK) {
    die("SQLite is in use already");
  }
}

long heap_blocks(void) {
  return blocks;
}
