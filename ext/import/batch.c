#include "import/importer.h"

#include "schema/guards.h"
#include "schema/install.h"

enum { BATCH_BYTES = 64 * 1000 * 1000, CACHE_KIB = 32 * 1024 };

/* Ids are random, so inserts touch pages all over their indexes. Keep those pages in memory. */
static void enlarge_cache(Call *call) {
  int was = pragma_number(call, "cache_size"); /* in KiB if it is negative, and else in pages */
  if (was < -CACHE_KIB || was > CACHE_KIB / 4) return;
  pragma_override(call, "cache_size", call_printf(call, "%d", -CACHE_KIB),
                  call_printf(call, "%d", was));
}

void batch_join(Importer *importer) {
  Call *call = importer->call;
  if (importer->writing) return;
  importer->writing = true;
  importer->batch_mark = call->cleanups;
  importer->batch_start = importer->progress.bytes;
  enlarge_cache(call);
  importer->lifted = guards_lift(call, query_text(call, SQL(imported_tables), ""));
  importer->sealed = query_int(call, SQL(has_seal), "");
  importer->clock = query_int(call, SQL(import_clock), "");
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
