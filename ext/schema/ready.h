/* The optional tables of sql/rules/ready_tables.sql. */
#ifndef BEHALF_SCHEMA_READY_H
#define BEHALF_SCHEMA_READY_H

#include "base/call.h"

/* Creates behalf_statuses or behalf_tasks, unless it is there. The call has begun to write. */
void ready_table_create(Call *call, const char *name);

#endif
