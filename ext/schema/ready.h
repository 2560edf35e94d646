/* The optional tables of sql/schema/stored/ready_tables.sql. */
#ifndef BEHALF_SCHEMA_READY_H
#define BEHALF_SCHEMA_READY_H

#include "base/call.h"

#define READY_STATUSES "behalf_statuses"

/* Each creates its table, unless the database has it. The call has begun to write. */
PRIVATE void ready_statuses_create(Call *call);
PRIVATE void ready_tasks_create(Call *call);

#endif
