/* After a session is stored: its place among the sessions that it shares history with. */
#ifndef BEHALF_IMPORT_RELINK_H
#define BEHALF_IMPORT_RELINK_H

#include "import/claims.h"
#include "import/importer.h"

/* Relinks the session, and those that it has taken rows from. */
void relink(Importer *importer, const char *session, const Owner *owners);

#endif
