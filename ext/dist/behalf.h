/* For a program that compiles behalf.c in, with -DSQLITE_CORE. It is not needed to load a library.
 *
 *   sqlite3_behalf_init(db, &error, NULL);                        one connection
 *   sqlite3_auto_extension((void (*)(void))sqlite3_behalf_init);  each that is opened afterwards
 */
#ifndef BEHALF_H
#define BEHALF_H

#include <sqlite3.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Adds the functions and virtual tables to `db`, and returns a result code. On failure it may set
 * `*error`, which the caller passes to sqlite3_free(). `error` must not be NULL; `api` may be. */
int sqlite3_behalf_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

#ifdef __cplusplus
}
#endif

#endif
