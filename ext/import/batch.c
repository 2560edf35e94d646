/* An import writes in batches of whole files. During a batch the conversation's triggers are lifted
 * (schema/guards.h). They are made for a live conversation, so on a finished tree of messages they
 * would be slow, and could not always express it.
 *
 * Outside a transaction each batch is committed, so an interrupt keeps the earlier batches, and
 * other writers can get the lock. */

#include "import/importer.h"
#include "schema/guards.h"
#include "schema/install.h"

enum { BATCH_BYTES = 64 * 1000 * 1000 };

void batch_join(Importer *importer) {
  Call *call = importer->call;
  if (importer->batch_mark) return;
  importer->batch_mark = call->cleanups;
  importer->lifted = guards_lift(call, query_text(call, SQL(imported_tables), ""));
  importer->first_byte = importer->bytes;
  importer->first_clock = importer->clock = query_int(call, SQL(import_clock), "");
  importer->unjoined = json_list_new(call);
}

void batch_end(Importer *importer) {
  if (!importer->batch_mark) return;
  rollouts_join(importer);
  guards_restore(importer->call, importer->lifted);
  call_unwind(importer->call, importer->batch_mark);
  importer->batch_mark = NULL;
}

void batch_yield(Importer *importer) {
  if (!importer->commits || importer->bytes - importer->first_byte < BATCH_BYTES) return;
  batch_end(importer);
  savepoint_close(importer->call);
  schema_begin_write(importer->call);
}
