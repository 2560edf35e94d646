/* The harnesses as a host of the extension. They run in the project's top folder. */
#ifndef BEHALF_TESTS_HOST_H
#define BEHALF_TESTS_HOST_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Prints a line and aborts. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* An environment variable, or `otherwise` if it is unset or empty. */
const char *setting(const char *name, const char *otherwise);
long setting_number(const char *name, long otherwise);

/* A file's text, which is never freed. */
char *read_file(const char *path);

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count);

/* The next number of the sequence that `state` seeds. */
uint64_t random_next(uint64_t *state);

/* Makes `vfs` the default, with a clock that stands still and randomness that repeats. */
void host_use(sqlite3_vfs *vfs);

/* The library under test: BEHALF. */
const char *host_library(void);

/* A connection that has the SQL functions library() and next_day(). */
sqlite3 *host_open_plain(const char *path);

/* The same, with the extension. */
sqlite3 *host_open(const char *path);

/* Each of these dies if it fails. */
void host_close(sqlite3 *db);
void host_exec(sqlite3 *db, const char *sql);
sqlite3_stmt *host_prepare(sqlite3 *db, const char *sql);
sqlite3_int64 host_number(sqlite3 *db, const char *sql);

/* Runs one statement to its end, adds its rows to `hash`, and returns its result code. */
int host_run(sqlite3 *db, const char *sql, uint64_t *hash);

/* A hash of the main database's schema and rows. */
uint64_t host_contents(sqlite3 *db);

/* The first problem that behalf_check or PRAGMA integrity_check finds, or NULL. */
const char *host_problem(sqlite3 *db);

/* Fills the database at `path` from a script, which must leave it sound. */
void host_build(const char *path, const char *script_path);

/* The same, from world.sql. */
#define WORLD_SCRIPT "tests/faults/world.sql"
void host_build_world(const char *path);

#endif
