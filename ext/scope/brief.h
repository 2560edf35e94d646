/* Using one of the host's databases inside its transaction, without leaving a lock behind.
 *
 * After a plain BEGIN, the first use of a database takes a lock that lasts until COMMIT. A read
 * lock of ours would block other writers under a rollback journal. In any journal mode, it would
 * make the host's first write fail at once, where it should wait for a busy database.
 *
 * No SQL ends one database's part in a transaction, but sqlite3_backup_step() does: if its source
 * is not in use, it begins a transaction there, and commits that before it returns. In between it
 * locks its destination, and calls the destination's busy handler if it cannot. So we keep an empty
 * database in memory that is always locked, start a backup to it, and do our work in its busy
 * handler. No page is ever copied, and the work runs on the host's own connection, with its parsed
 * schema, its VFS and its key. */
#ifndef BEHALF_SCOPE_BRIEF_H
#define BEHALF_SCOPE_BRIEF_H

#include "base/base.h"

typedef void Work(Call *call, void *argument);

/* Calls `work` once; it must reset every statement that it runs. If the host's transaction has not
 * used the database `schema` yet, what `work` does there is committed at once, and the lock is
 * released. Where SQLite refuses the backup, it is part of the host's transaction instead. */
PRIVATE void briefly(Call *call, const char *schema, Work *work, void *argument);

#endif
