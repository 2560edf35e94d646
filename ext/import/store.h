/* Writing the sessions that a format's reader made. Storing one again adds only what is new. */
#ifndef BEHALF_IMPORT_STORE_H
#define BEHALF_IMPORT_STORE_H

#include "import/claims.h"
#include "import/importer.h"

/* Returns false, and stores nothing, if the session has been deleted. Call it inside a batch. */
PRIVATE bool store_session(Importer *importer, Arena *arena, Session *session);

/* Repairs the fork point, turns and inheritance of the session, of the sessions that it took rows
 * from, and of the sessions that inherit from those. claims.h has an example. */
PRIVATE void relink(Importer *importer, const char *session, const Owner *owners);

#endif
