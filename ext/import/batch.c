#include "import/batch.h"

#include "base/query.h"
#include "base/savepoint.h"
#include "schema/guards.h"
#include "schema/install.h"

enum { BATCH_BYTES = 64 * 1000 * 1000 };

void batch_join(Importer *importer) {
  Call *call = importer->call;
  if (importer->writing) return;
  importer->writing = true;
  importer->batch_mark = call->cleanups;
  importer->batch_start = importer->progress.bytes;
  importer->lifted = guards_lift(call, query_text(call, "imported_tables", ""));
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
