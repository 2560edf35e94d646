/* SQLite's interface, as a loadable extension reaches it, and the little that all files need. */
#ifndef BEHALF_BASE_API_H
#define BEHALF_BASE_API_H

#include <sqlite3ext.h>
#include <stdbool.h>
#include <stddef.h>

/* Marks a function that the extension's files share. Where they are compiled as one unit (see
 * ext/dist/unit.c), it is static, so that it cannot meet a name of the program around it. */
#ifdef BEHALF_ONE_UNIT
#define PRIVATE static
#if !defined(SQLITE_CORE) && !defined(SQLITE_OMIT_LOAD_EXTENSION)
static const sqlite3_api_routines *sqlite3_api;
#endif
#else
#define PRIVATE extern
SQLITE_EXTENSION_INIT3
#endif

/* MinGW's older C runtime lacks this much of C11. It is the headers that define _UCRT. */
#include <time.h>
#if defined(__MINGW32__) && !defined(_UCRT)
#include <sys/time.h>
#define TIME_UTC 1
static inline int timespec_get(struct timespec *now, int base) {
  struct timeval time;
  if (gettimeofday(&time, NULL) != 0) return 0;
  *now = (struct timespec){.tv_sec = time.tv_sec, .tv_nsec = time.tv_usec * 1000};
  return base;
}
#endif

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif
