/* What the extension remembers about one connection. There is no process-wide state. */
#ifndef BEHALF_BASE_CONNECTION_H
#define BEHALF_BASE_CONNECTION_H

#include "base/api.h"

/* A set of the pieces of pieces.h, with a bit for each. */
typedef unsigned Pieces;

/* Between them, these three numbers change with any write to a database, by any connection. */
typedef struct FileState {
  sqlite3_int64 own_changes, data_version, schema_version;
} FileState;

typedef struct Connection {
  sqlite3 *db;
  const struct Catalog *catalog; /* see schema/objects.h */
  int refs;                      /* one for each function and module that is registered with it */

  /* Spares a call from asking main again and again. It is emptied whenever a call starts or ends,
   * because another connection may add a piece and a rollback may take one away. */
  Pieces pieces_of_main;

  /* If set, the only functions that may be called; it ends with NULL. See behalf_read_only(). */
  const char *const *permitted;

  struct CachedStatement *cache; /* see cache.h */
  bool cache_anchored;

  sqlite3_uint64 print_of_templates; /* 0 until rules/verified.c needs it */

  FileState no_table_renamed; /* when main last had no rename to follow; see rules/renames.c */

  sqlite3_stmt *tripwire; /* while a call writes; see savepoint.c */

  struct Scopes *scopes; /* see scope/stack.h */
  void (*free_scopes)(struct Scopes *);

  struct Listener *listener;   /* see guard/authorizer.c */
  struct Exposures *exposures; /* see guard/exposure.c */
  void (*free_exposures)(struct Exposures *);
} Connection;

/* Returns a connection with one reference, or NULL when out of memory. */
PRIVATE Connection *connection_new(sqlite3 *db);

PRIVATE Connection *connection_retain(Connection *conn);

/* Drops one reference. Takes `void *` to serve as a destructor for SQLite. */
PRIVATE void connection_release(void *connection);

/* sqlite3_malloc64(), zero-filled. */
PRIVATE void *zalloc(size_t size);

#endif
