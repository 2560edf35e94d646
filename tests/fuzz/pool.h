/* An allocator for SQLite that ASan can still check, at a fraction of the cost of ASan's own.
 *
 * SQLite's compiler takes and frees many thousands of small blocks for each input. Here each such
 * block has a poisoned gap before and after it, and is itself poisoned while it is free, so ASan
 * reports an overrun or a use after free as "use-after-poison". LeakSanitizer cannot see the
 * blocks, so they are counted. */
#ifndef BEHALF_TESTS_POOL_H
#define BEHALF_TESTS_POOL_H

/* Call it before SQLite is first used. */
void pool_install(void);

/* How many blocks have been taken and not freed. */
long pool_blocks_in_use(void);

#endif
