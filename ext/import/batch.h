/* An import writes in batches of whole files. During one, the conversation's triggers are lifted
 * (schema/guards.h): a transcript is a finished tree, which the triggers, made for a live
 * conversation, would be slow to check and could not always express.
 *
 * Outside a transaction each batch is committed, so an interrupt keeps the files before it, and
 * other writers get their turn. */
#ifndef BEHALF_IMPORT_BATCH_H
#define BEHALF_IMPORT_BATCH_H

#include "import/importer.h"

/* Call before each file that will be written. Nothing that the call has deferred since the batch
 * began may be needed after it ends. */
PRIVATE void batch_join(Importer *importer);

/* Call after each file. Ends the batch if it is large enough, and starts the next transaction. */
PRIVATE void batch_yield(Importer *importer);

PRIVATE void batch_end(Importer *importer);

#endif
