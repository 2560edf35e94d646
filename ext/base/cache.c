#include "base/cache.h"

#include <string.h>

#include "base/empty_table.h"
#include "base/function.h"
#include "base/pieces.h"

/* There are more templates than this, and each attached database has statements of its own. */
enum { MAX_CACHED = 256 };

typedef struct CachedStatement {
  struct CachedStatement *next;
  sqlite3_stmt *stmt;
  Sql name;
  int step;
  Pieces pieces; /* as template_render_plain() gave them */
  bool lent;
  char schema[];
} CachedStatement;

static int anchor_connect(sqlite3 *db, void *connection, int argc, const char *const *argv,
                          sqlite3_vtab **out, char **error) {
  int rc = empty_table_connect(db, connection, argc, argv, out, error);
  if (rc == SQLITE_OK) ((Connection *)connection)->cache_anchored = true;
  return rc;
}

static void discard_cached(CachedStatement **link) {
  CachedStatement *entry = *link;
  *link = entry->next;
  sqlite3_finalize(entry->stmt);
  sqlite3_free(entry);
}

static int anchor_disconnect(sqlite3_vtab *vtab) {
  Connection *conn = empty_table_connection(vtab);
  conn->cache_anchored = false;
  while (conn->cache) discard_cached(&conn->cache);
  return empty_table_disconnect(vtab);
}

void cache_register(Call *call) {
  static const sqlite3_module module = {
      .xConnect = anchor_connect, .xDisconnect = anchor_disconnect, EMPTY_TABLE_READING};
  module_register(call, "behalf_anchor", &module);
}

/* Naming the anchor in a statement connects it. The statement is never run, so it takes no lock. */
static bool is_anchored(Connection *conn) {
  if (!conn->cache_anchored) {
    sqlite3_stmt *stmt = NULL;
    sqlite3_prepare_v2(conn->db, "SELECT 1 FROM behalf_anchor", -1, &stmt, NULL);
    sqlite3_finalize(stmt);
  }
  return conn->cache_anchored;
}

static void give_back(void *resource) {
  CachedStatement *entry = resource;
  sqlite3_reset(entry->stmt);
  sqlite3_clear_bindings(entry->stmt);
  entry->lent = false;
}

static sqlite3_stmt *lend(Call *call, CachedStatement *entry) {
  entry->lent = true;
  return call_defer(call, give_back, entry) ? entry->stmt : NULL;
}

/* The link to a free statement of that template and database, made for those pieces if any are
 * given. */
static CachedStatement **find_cached(Call *call, Sql name, int step, Pieces pieces) {
  for (CachedStatement **link = &call->conn->cache, *entry; (entry = *link); link = &entry->next) {
    bool named = entry->name == name || strcmp(sql_name(entry->name), sql_name(name)) == 0;
    if (entry->lent || !named || entry->step != step || strcmp(entry->schema, call->schema) != 0)
      continue;
    if (!pieces || entry->pieces == pieces) return link;
  }
  return NULL;
}

/* The statement moves to the front, so that a loop finds its own few first. */
sqlite3_stmt *cache_borrow(Call *call, Sql name, int step, Pieces *pieces) {
  CachedStatement **link = find_cached(call, name, step, 0);
  *pieces = link && (*link)->pieces ? pieces_present(call) | NO_PIECE : 0;
  if (*pieces) link = find_cached(call, name, step, *pieces); /* asking may have changed the list */
  if (!link) return NULL;
  CachedStatement *entry = *link;
  *link = entry->next;
  entry->next = call->conn->cache;
  call->conn->cache = entry;
  return lend(call, entry);
}

/* A full cache gives up the free statement that was used longest ago. Returns false if it is full
 * and all are lent. */
static bool make_room_in_cache(Connection *conn) {
  int count = 0;
  CachedStatement **oldest = NULL;
  for (CachedStatement **link = &conn->cache; *link; link = &(*link)->next) {
    if (!(*link)->lent) oldest = link;
    count++;
  }
  if (count < MAX_CACHED) return true;
  if (oldest) discard_cached(oldest);
  return oldest != NULL;
}

bool cache_adopt(Call *call, Sql name, int step, Pieces pieces, sqlite3_stmt *stmt) {
  if (!is_anchored(call->conn) || !make_room_in_cache(call->conn)) return false;
  size_t schema_size = strlen(call->schema) + 1;
  CachedStatement *entry = zalloc(sizeof *entry + schema_size);
  if (!entry) return false;

  entry->stmt = stmt;
  entry->name = name;
  entry->step = step;
  entry->pieces = pieces;
  memcpy(entry->schema, call->schema, schema_size);
  entry->next = call->conn->cache;
  call->conn->cache = entry;
  lend(call, entry);
  return true;
}
