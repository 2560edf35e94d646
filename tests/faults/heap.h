/* SQLite's allocator, wrapped so that it can fail, counts its blocks and spoils what is freed. */
#ifndef BEHALF_TESTS_HEAP_H
#define BEHALF_TESTS_HEAP_H

#include "host.h"

/* Call before any other use of SQLite. `fails` is asked before each allocation. */
void heap_install(bool (*fails)(void));

/* How many blocks are allocated. */
long heap_blocks(void);

#endif
