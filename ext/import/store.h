/* Writing what a reader found. Storing a session again adds what is new and nothing else. */
#ifndef BEHALF_IMPORT_STORE_H
#define BEHALF_IMPORT_STORE_H

#include "import/importer.h"

/* Returns false, and stores nothing, if the session has been deleted. A batch is open. */
bool store_session(Importer *importer, Arena *arena, Session *session);

#endif
