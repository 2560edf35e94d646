/* An index of sqlite_master, which has none of its own.
 *
 * Setting up one table asks a dozen questions about its objects. If each read all of sqlite_master,
 * the work for n tables would grow as n squared. So the connection keeps hashes of the names there,
 * and SQL reaches them through the table-valued function behalf_finder. Use it by way of the
 * templates of sql/schema/finder.sql, which also compare the names themselves. */
#ifndef BEHALF_SCHEMA_FINDER_H
#define BEHALF_SCHEMA_FINDER_H

#include "base/base.h"

PRIVATE void finder_register(Call *call);

/* The start of a name, up to the end of its first number: behalf_12 for behalf_12_insert. */
PRIVATE Text name_stem(const char *name);

#endif
