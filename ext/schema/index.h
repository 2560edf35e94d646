/* Reading a table's UNIQUE indexes, with the expressions that no pragma reports. */
#ifndef BEHALF_SCHEMA_INDEX_H
#define BEHALF_SCHEMA_INDEX_H

#include "schema/table.h"

/* Fills the table's `uniques`, and its `key` if that has an index. The columns are loaded. */
void index_load_all(Call *call, Table *table);

#endif
