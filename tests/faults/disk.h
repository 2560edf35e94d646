/* A VFS in the process's own memory, so that a fork has a disk of its own. */
#ifndef BEHALF_TESTS_DISK_H
#define BEHALF_TESTS_DISK_H

#include "host.h"

/* Makes it the default. `fails` is asked before each I/O call, and `is_full` before a file grows.
 */
void disk_install(bool (*fails)(void), bool (*is_full)(void));

/* A hash of the bytes of every file that has a name. */
uint64_t disk_hash(void);

#endif
