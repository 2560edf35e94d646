/* A grant's `where`: an expression about one row, in which :actor and :cause stand for the
 * writer's. */
#ifndef BEHALF_GUARD_CONDITION_H
#define BEHALF_GUARD_CONDITION_H

#include "capture/witness.h"
#include "guard/grant.h"
#include "schema/table.h"

/* Fails unless it is one expression that compiles for the table, and that any client can run. */
PRIVATE void condition_check(Call *call, const char *condition, const Table *table);

/* The grant's condition as a trigger has it; NULL if it no longer compiles for the table. */
PRIVATE const char *condition_for_trigger(Call *call, const Grant *grant, const Table *table);

/* The grant's condition after a column of `table` is renamed, or a table if that is NULL. */
PRIVATE const char *condition_reword(Call *call, const Grant *grant, const char *table,
                                     const Rename *rename);

#endif
