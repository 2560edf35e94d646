/* Debian's Tcl binding is built for Debian's SQLite, and names routines that conda-forge's 3.37
 * lacks. Preloaded after that library, these let the binding load. */
#include <stdlib.h>

/* From 3.38. "No offset is known." */
int sqlite3_error_offset(void *db) {
  (void)db;
  return -1;
}

/* The rest are a build option. The binding clears this hook when it sets any other, and no test
 * sets this one. */
void *sqlite3_preupdate_hook(void *db, void (*hook)(void), void *context) {
  (void)db;
  (void)context;
  if (hook) abort();
  return NULL;
}

#define NEVER_CALLED(name) \
  void name(void) {        \
    abort();               \
  }

NEVER_CALLED(sqlite3_preupdate_count)
NEVER_CALLED(sqlite3_preupdate_depth)
NEVER_CALLED(sqlite3_preupdate_new)
NEVER_CALLED(sqlite3_preupdate_old)
