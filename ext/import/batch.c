#include "import/batch.h"

#include "base/query.h"
#include "base/savepoint.h"
#include "schema/guards.h"
#include "schema/install.h"

enum { BATCH_BYTES = 64 * 1000 * 1000, CACHE_KIB = 32 * 1024 };

typedef struct CacheSize {
  sqlite3 *db;
  const char *restore;
} CacheSize;

/* The pragma acts as it is parsed, and with no space in it, even after sqlite3_interrupt(). */
static void restore_cache(void *resource) {
  const CacheSize *cache = resource;
  sqlite3_exec(cache->db, cache->restore, NULL, NULL, NULL);
}

/* Ids are random, so their indexes are written all over, and must stay in memory meanwhile. */
static void enlarge_cache(Call *call) {
  const char *pragma = call_printf(call, "PRAGMA\"%w\".cache_size", call->schema);
  sqlite3_stmt *stmt = query_sql(call, pragma);
  int size = query_row(call, stmt) ? sqlite3_column_int(stmt, 0) : 0;
  sqlite3_reset(stmt);
  CacheSize *cache = call_alloc(call, sizeof *cache);
  if (!cache || size < -CACHE_KIB || size > CACHE_KIB / 4) return;
  *cache = (CacheSize){call->db, call_printf(call, "%s=%d;", pragma, size)};
  if (call_defer(call, restore_cache, cache)) {
    query_script(call, call_printf(call, "%s=%d;", pragma, -CACHE_KIB));
  }
}

void batch_join(Importer *importer) {
  Call *call = importer->call;
  if (importer->writing) return;
  importer->writing = true;
  importer->batch_mark = call->cleanups;
  importer->batch_start = importer->progress.bytes;
  enlarge_cache(call);
  importer->lifted = guards_lift(call, query_text(call, "imported_tables", ""));
  importer->sealed = query_int(call, "has_seal", "");
  importer->clock = query_int(call, "import_clock", "");
}

void batch_end(Importer *importer) {
  if (!importer->writing) return;
  importer->writing = false;
  guards_restore(importer->call, importer->lifted);
  call_unwind(importer->call, importer->batch_mark);
}

void batch_yield(Importer *importer) {
  if (!importer->writing || !importer->commits ||
      importer->progress.bytes - importer->batch_start < BATCH_BYTES) {
    return;
  }
  batch_end(importer);
  savepoint_close(importer->call);
  schema_begin_write(importer->call);
}
