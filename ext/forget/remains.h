/* Where the values that an erasure took are still to be found. The report names places, never
 * values. */
#ifndef BEHALF_FORGET_REMAINS_H
#define BEHALF_FORGET_REMAINS_H

#include "forget/words.h"

/* The values that the plan is about to take, each labelled "table.column". One that several columns
 * had goes by the table `table_id`, if that is among them. */
PRIVATE WordSet *remains_expect(Call *call, sqlite3_int64 table_id);

/* Once the plan is carried out, reads the call's database for them. Returns a JSON array. A table
 * that cannot be read is added to `skipped`. */
PRIVATE const char *remains_find(Call *call, WordSet *erased, JsonList *skipped);

#endif
