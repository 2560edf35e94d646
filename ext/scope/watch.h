/* Learning when a transaction ends, without taking the host's commit and rollback hooks.
 *
 * SQLite tells a virtual table how each transaction that wrote to it ends. So we keep an empty one
 * in temp, and write no rows to it. */
#ifndef BEHALF_SCOPE_WATCH_H
#define BEHALF_SCOPE_WATCH_H

#include "base/call.h"

int watch_register(Connection *conn);

/* Arranges for the open transaction's end to end the scopes that were opened inside it. */
void watch_transaction(Call *call);

#endif
