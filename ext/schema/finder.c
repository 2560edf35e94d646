#include "schema/finder.h"

#include <stdint.h>

enum { BY_TABLE, BY_STEM, BY_ENDING, FINDER_KEYS }; /* as in sql/schema/finder.sql */

typedef struct FinderRow {
  sqlite3_int64 rowid;
  uint32_t hashes[FINDER_KEYS];
  /* For each key, a hash table with a bucket for each row: the first row in this row's bucket, and
   * the row after this one in its chain. They count from 1, and 0 is none. */
  uint32_t first[FINDER_KEYS], next[FINDER_KEYS];
} FinderRow;

/* The index of one database. SQLite prepares `probe` again after any change of that schema, by any
 * connection, and after the rollback of one. A schema's version number could come round again. */
typedef struct FinderIndex {
  struct FinderIndex *next;
  sqlite3_stmt *probe;
  bool fresh;
  FinderRow *rows;
  uint32_t count, capacity;
  char schema[];
} FinderIndex;

typedef struct Finder {
  sqlite3_vtab base;
  sqlite3 *db;
  FinderIndex *indexes;
} Finder;

/* It has a copy of what it found, because the index may be made anew while it is open. */
typedef struct FinderCursor {
  sqlite3_vtab_cursor base;
  sqlite3_int64 *rowids;
  uint32_t count, at;
} FinderCursor;

Text name_stem(const char *name) {
  const char *end = name;
  while (*end && (*end < '0' || *end > '9')) end++;
  while (*end >= '0' && *end <= '9') end++;
  return (Text){name, (size_t)(end - name)};
}

/* FNV-1a, ignoring case. */
static uint32_t hash_name(Text name) {
  uint32_t hash = 2166136261U;
  for (size_t i = 0; i < name.length; i++) {
    hash = (hash ^ ((unsigned char)name.start[i] | 0x20)) * 16777619U;
  }
  return hash;
}

static int finder_prepare(sqlite3 *db, const char *format, const char *schema, sqlite3_stmt **out) {
  char *sql = sqlite3_mprintf(format, schema);
  int rc = sql ? sqlite3_prepare_v2(db, sql, -1, out, NULL) : SQLITE_NOMEM;
  sqlite3_free(sql);
  return rc;
}

static int finder_add_row(FinderIndex *index, sqlite3_stmt *stmt) {
  const char *table = (const char *)sqlite3_column_text(stmt, 1);
  const char *name = (const char *)sqlite3_column_text(stmt, 2);
  if (!table || !name) return SQLITE_NOMEM;
  if (index->count == index->capacity) {
    uint32_t capacity = 2 * index->capacity + 256;
    FinderRow *rows = sqlite3_realloc64(index->rows, capacity * sizeof *rows);
    if (!rows) return SQLITE_NOMEM;
    index->rows = rows;
    index->capacity = capacity;
  }
  Text stem = name_stem(name);
  index->rows[index->count++] = (FinderRow){.rowid = sqlite3_column_int64(stmt, 0),
                                            .hashes = {hash_name(text_of(table)), hash_name(stem),
                                                       hash_name(text_of(name + stem.length))}};
  return SQLITE_OK;
}

static int finder_rebuild(sqlite3 *db, FinderIndex *index) {
  sqlite3_stmt *stmt = NULL;
  int rc = finder_prepare(db,
                          "SELECT rowid, ifnull(tbl_name, ''), ifnull(name, '')"
                          " FROM \"%w\".sqlite_master ORDER BY rowid",
                          index->schema, &stmt);
  index->count = 0;
  while (rc == SQLITE_OK && sqlite3_step(stmt) == SQLITE_ROW) rc = finder_add_row(index, stmt);
  int stepped = sqlite3_finalize(stmt);
  for (uint32_t i = index->count; i > 0; i--) {
    FinderRow *row = &index->rows[i - 1];
    for (int key = 0; key < FINDER_KEYS; key++) {
      uint32_t *first = &index->rows[row->hashes[key] % index->count].first[key];
      row->next[key] = *first;
      *first = i;
    }
  }
  return rc == SQLITE_OK ? stepped : rc;
}

/* The last rowid also shows a row that was added under PRAGMA writable_schema. */
static int finder_refresh(sqlite3 *db, FinderIndex *index) {
  sqlite3_step(index->probe);
  sqlite3_int64 last = sqlite3_column_int64(index->probe, 0);
  int rc = sqlite3_reset(index->probe);
  index->fresh &= !sqlite3_stmt_status(index->probe, SQLITE_STMTSTATUS_REPREPARE, true) &&
                  last == (index->count ? index->rows[index->count - 1].rowid : 0);
  if (rc == SQLITE_OK && !index->fresh) rc = finder_rebuild(db, index);
  index->fresh = rc == SQLITE_OK;
  return rc;
}

/* Finds or adds the index of a database. One that is not attached is an error. */
static int finder_index(Finder *finder, const char *schema, FinderIndex **out) {
  for (*out = finder->indexes; *out; *out = (*out)->next) {
    if (sqlite3_stricmp((*out)->schema, schema) == 0) return SQLITE_OK;
  }
  size_t size = strlen(schema) + 1;
  FinderIndex *index = zalloc(sizeof *index + size);
  if (!index) return SQLITE_NOMEM;
  int rc = finder_prepare(finder->db, "SELECT max(rowid) FROM \"%w\".sqlite_master", schema,
                          &index->probe);
  if (rc != SQLITE_OK) {
    sqlite3_free(index);
    return rc;
  }
  memcpy(index->schema, schema, size);
  index->next = finder->indexes;
  *out = finder->indexes = index;
  return SQLITE_OK;
}

/* Counts the rows with that hash, and lists them if `rowids` is given. */
static uint32_t finder_collect(const FinderIndex *index, int key, uint32_t hash,
                               sqlite3_int64 *rowids) {
  uint32_t count = 0, at = index->count ? index->rows[hash % index->count].first[key] : 0;
  for (; at > 0; at = index->rows[at - 1].next[key]) {
    if (index->rows[at - 1].hashes[key] != hash) continue;
    if (rowids) rowids[count] = index->rows[at - 1].rowid;
    count++;
  }
  return count;
}

static int finder_filter(sqlite3_vtab_cursor *base, int plan, const char *unused, int argc,
                         sqlite3_value **argv) {
  (void)plan, (void)unused, (void)argc;
  FinderCursor *cursor = (FinderCursor *)base;
  Finder *finder = (Finder *)base->pVtab;
  cursor->count = cursor->at = 0;
  int key = sqlite3_value_int(argv[1]);
  if (key < 0 || key >= FINDER_KEYS || sqlite3_value_type(argv[0]) != SQLITE_TEXT ||
      sqlite3_value_type(argv[2]) != SQLITE_TEXT) {
    return SQLITE_OK;
  }
  const char *schema = (const char *)sqlite3_value_text(argv[0]);
  const char *name = (const char *)sqlite3_value_text(argv[2]);
  FinderIndex *index = NULL;
  int rc = schema && name ? finder_index(finder, schema, &index) : SQLITE_NOMEM;
  if (rc == SQLITE_OK) rc = finder_refresh(finder->db, index);
  if (rc != SQLITE_OK) return rc;

  uint32_t hash = hash_name(key == BY_STEM ? name_stem(name) : text_of(name));
  sqlite3_free(cursor->rowids);
  cursor->rowids =
      sqlite3_malloc64((finder_collect(index, key, hash, NULL) + 1) * sizeof *cursor->rowids);
  if (!cursor->rowids) return SQLITE_NOMEM;
  cursor->count = finder_collect(index, key, hash, cursor->rowids);
  return SQLITE_OK;
}

static int finder_connect(sqlite3 *db, void *connection, int argc, const char *const *argv,
                          sqlite3_vtab **out, char **error) {
  (void)connection, (void)argc, (void)argv, (void)error;
  int rc = sqlite3_declare_vtab(
      db, "CREATE TABLE x(found, in_database HIDDEN, by_key HIDDEN, sought HIDDEN)");
  if (rc != SQLITE_OK) return rc;
  Finder *finder = zalloc(sizeof *finder);
  if (!finder) return SQLITE_NOMEM;
  finder->db = db;
  *out = &finder->base;
  return sqlite3_vtab_config(db, SQLITE_VTAB_DIRECTONLY);
}

static int finder_disconnect(sqlite3_vtab *vtab) {
  for (FinderIndex *index = ((Finder *)vtab)->indexes, *next; index; index = next) {
    next = index->next;
    sqlite3_finalize(index->probe);
    sqlite3_free(index->rows);
    sqlite3_free(index);
  }
  sqlite3_free(vtab);
  return SQLITE_OK;
}

/* All three arguments are required. The rows come in the order of `found`. */
static int finder_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  (void)vtab;
  int given = 0;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *term = &info->aConstraint[i];
    if (term->iColumn < 1 || !term->usable || term->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    if (given >> term->iColumn & 1) continue;
    given |= 1 << term->iColumn;
    info->aConstraintUsage[i].argvIndex = term->iColumn;
    info->aConstraintUsage[i].omit = 1;
  }
  info->orderByConsumed =
      info->nOrderBy == 1 && info->aOrderBy[0].iColumn == 0 && !info->aOrderBy[0].desc;
  info->estimatedCost = 1;
  info->estimatedRows = 1;
  return given == (1 << 1 | 1 << 2 | 1 << 3) ? SQLITE_OK : SQLITE_CONSTRAINT;
}

static int finder_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out) {
  (void)vtab;
  *out = zalloc(sizeof(FinderCursor));
  return *out ? SQLITE_OK : SQLITE_NOMEM;
}

static int finder_close(sqlite3_vtab_cursor *base) {
  sqlite3_free(((FinderCursor *)base)->rowids);
  sqlite3_free(base);
  return SQLITE_OK;
}

static int finder_next(sqlite3_vtab_cursor *base) {
  ((FinderCursor *)base)->at++;
  return SQLITE_OK;
}

static int finder_eof(sqlite3_vtab_cursor *base) {
  const FinderCursor *cursor = (FinderCursor *)base;
  return cursor->at >= cursor->count;
}

static int finder_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  const FinderCursor *cursor = (FinderCursor *)base;
  *rowid = cursor->rowids[cursor->at];
  return SQLITE_OK;
}

static int finder_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  const FinderCursor *cursor = (FinderCursor *)base;
  if (column == 0) sqlite3_result_int64(context, cursor->rowids[cursor->at]);
  return SQLITE_OK;
}

void finder_register(Call *call) {
  static const sqlite3_module module = {.xConnect = finder_connect,
                                        .xBestIndex = finder_best_index,
                                        .xDisconnect = finder_disconnect,
                                        .xOpen = finder_open,
                                        .xClose = finder_close,
                                        .xFilter = finder_filter,
                                        .xNext = finder_next,
                                        .xEof = finder_eof,
                                        .xColumn = finder_column,
                                        .xRowid = finder_rowid};
  module_register(call, "behalf_finder", &module);
}
