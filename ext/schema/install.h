/* The presence and the format of our schema in the call's database. */
#ifndef BEHALF_SCHEMA_INSTALL_H
#define BEHALF_SCHEMA_INSTALL_H

#include "schema/parts.h"

/* Whether the schema is installed. A format that this build does not know is an error. Until the
 * call unwinds, its further reads see the same state of the file. */
PRIVATE bool schema_present(Call *call);

/* The pieces that the database has, for PieceList. */
PRIVATE Pieces schema_read_pieces(Call *call);

/* Begins every call that writes: opens its savepoint, takes the write lock, and installs the schema
 * if it is missing or upgrades it if its format is an earlier one. */
PRIVATE void schema_begin_write(Call *call);

/* The same, and adds that piece if the database lacks it. A call that has begun to write may
 * call this again. */
PRIVATE void schema_require(Call *call, PieceName piece);

/* The same for some parts. A database that has no schema gets no others. */
PRIVATE void schema_require_parts(Call *call, Pieces parts);

/* As schema_begin_write(), but leaves a database without the schema as it is, and returns false for
 * it. */
PRIVATE bool schema_begin_write_if_present(Call *call);

/* A transaction that has read cannot wait for the write lock. So a call that must look for its
 * database begins with this, which takes the lock at once if there is only main. */
PRIVATE void schema_begin_write_if_alone(Call *call);

/* Whether an object of the schema can be made anew, with nothing lost. */
PRIVATE bool schema_can_restore(const Object *object);

/* Begins to write, restores the objects of the schema that are lost, altered or outdated, and
 * returns how many were damaged. One that cannot be restored is an error. */
PRIVATE int schema_restore(Call *call);

/* Whether the schema has a trigger of that name, or else any other object. */
PRIVATE bool schema_owns(Call *call, const char *name, bool trigger);

/* Whether it has a table or a view of that name. */
PRIVATE bool schema_owns_table(Call *call, const char *name);

/* The optional tables of sql/schema/stored/ready_tables.sql. */
#define READY_STATUSES "behalf_statuses"

/* Each creates its table, unless the database has it. The call has begun to write. */
PRIVATE void ready_statuses_create(Call *call);
PRIVATE void ready_tasks_create(Call *call);

#endif
