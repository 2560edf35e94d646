/* An import writes in batches of whole files. During a batch the conversation's triggers are lifted
 * (schema/guards.h). They are made for a live conversation, so on a finished tree of messages they
 * would be slow, and could not always express it.
 *
 * Outside a transaction each batch is committed, so an interrupt keeps the earlier batches, and
 * other writers can get the lock. */
#ifndef BEHALF_IMPORT_BATCH_H
#define BEHALF_IMPORT_BATCH_H

#include "import/importer.h"

/* Opens a batch if none is open; call it before writing each file. Ending the batch unwinds the
 * call to this point, so nothing that is deferred during a batch may be used after it. */
PRIVATE void batch_join(Importer *importer);

/* Call after each file. Ends the batch if it is large enough, and starts the next transaction. */
PRIVATE void batch_yield(Importer *importer);

PRIVATE void batch_end(Importer *importer);

#endif
