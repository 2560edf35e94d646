/* Writing what a reader found. Storing a session again adds what is new and nothing else. */
#ifndef BEHALF_IMPORT_STORE_H
#define BEHALF_IMPORT_STORE_H

#include "import/claims.h"
#include "import/importer.h"

/* Returns false, and stores nothing, if the session has been deleted. A batch is open. */
PRIVATE bool store_session(Importer *importer, Arena *arena, Session *session);

/* Relinks the session, and those that it has taken rows from. */
PRIVATE void relink(Importer *importer, const char *session, const Owner *owners);

#endif
