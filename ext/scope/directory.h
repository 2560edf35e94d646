/* Looking up an actor or a session for a scope, without leaving a lock behind.
 *
 * After a plain BEGIN, a connection's first read starts a snapshot that lasts until COMMIT. That
 * would block other writers under a rollback journal, and in WAL mode make this connection's first
 * write fail at once if another had committed. So in that one state the lookup goes through a
 * second, short-lived connection, which sees the same data because this one has written nothing.
 * Its answers are remembered, since they cannot change: an actor's kind and a session's cause are
 * fixed, and a session's id is never used again. A remembered answer can outlast a deletion that
 * plain SQL or another connection makes, just as an open scope can. */
#ifndef BEHALF_SCOPE_DIRECTORY_H
#define BEHALF_SCOPE_DIRECTORY_H

#include "base/base.h"

/* The text that the template `lookup` gives for `id` in the first database that knows it, or NULL.
 * The call then points at that database. */
PRIVATE const char *directory_find(Call *call, Sql lookup, const char *id);

/* Whether a read of the call's database would now leave that lock. */
PRIVATE bool directory_would_lock(const Call *call);

/* Only points the call there. With nothing attached, it reads nothing, and returns false as it does
 * for an unknown id. */
PRIVATE bool directory_locate(Call *call, Sql lookup, const char *id);

/* Forgets the remembered answers. Call it after a deletion or a change of id. */
PRIVATE void directory_forget(Connection *conn);

#endif
