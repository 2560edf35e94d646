/* Reading a setting of the call's database, and changing one for as long as the call needs it. */
#ifndef BEHALF_BASE_PRAGMA_H
#define BEHALF_BASE_PRAGMA_H

#include "base/call.h"

/* The pragma's value; "" on failure. Its statement is not cached, since that would read
 * the file. */
PRIVATE const char *pragma_text(Call *call, const char *name);

PRIVATE int pragma_number(Call *call, const char *name);

/* Sets the pragma to `value`, and to `was` when the call unwinds, even after an interrupt. It must
 * be one that acts as it is parsed. */
PRIVATE void pragma_override(Call *call, const char *name, const char *value, const char *was);

/* Prepares a pragma about a table or an index of the call's database. That is much quicker than the
 * table-valued function, which prepares the same pragma each time that it is read. */
PRIVATE sqlite3_stmt *pragma_about(Call *call, const char *pragma, const char *name);

#endif
