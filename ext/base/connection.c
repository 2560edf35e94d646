#include "base/connection.h"

#include <string.h>

void *zalloc(size_t size) {
  void *memory = sqlite3_malloc64(size);
  if (memory) memset(memory, 0, size);
  return memory;
}

Connection *connection_new(sqlite3 *db) {
  Connection *conn = zalloc(sizeof *conn);
  if (conn) *conn = (Connection){.db = db, .refs = 1};
  return conn;
}

Connection *connection_retain(Connection *conn) {
  conn->refs++;
  return conn;
}

void connection_release(void *connection) {
  Connection *conn = connection;
  if (--conn->refs > 0) return;
  if (conn->scopes) conn->free_scopes(conn->scopes);
  if (conn->exposures) conn->free_exposures(conn->exposures);
  sqlite3_free(conn);
}
