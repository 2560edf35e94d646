/* Finding the database that knows an actor, a session or another id, without leaving a lock behind
 * (see brief.h). */
#ifndef BEHALF_SCOPE_DIRECTORY_H
#define BEHALF_SCOPE_DIRECTORY_H

#include "base/base.h"

/* The text that the template `lookup` gives for `id` in the first database that knows it, or NULL.
 * The call then points at that database. `detail` is the template's ?2, if it has one. */
PRIVATE const char *directory_find(Call *call, Sql lookup, const char *id, const char *detail);

/* Only points the call there. With nothing attached, it reads nothing, and returns false as it does
 * for an unknown id. */
PRIVATE bool directory_locate(Call *call, Sql lookup, const char *id);

#endif
