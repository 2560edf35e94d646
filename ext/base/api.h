/* SQLite's interface, as a loadable extension reaches it. */
#ifndef BEHALF_BASE_API_H
#define BEHALF_BASE_API_H

#include <sqlite3ext.h>
#include <stdbool.h>
#include <stddef.h>

SQLITE_EXTENSION_INIT3

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif
