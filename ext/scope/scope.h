/* The functions of actors and scopes, and the way a scope reaches triggers: printf() and
 * strftime() with no arguments, which sql/scope/stored/scope.sql explains. */
#ifndef BEHALF_SCOPE_SCOPE_H
#define BEHALF_SCOPE_SCOPE_H

#include "base/base.h"

PRIVATE void setup_register(Call *call); /* behalf_version, behalf_init and behalf_actor */
PRIVATE void scope_register(Call *call); /* the functions that open, end and read a scope */

/* Opens the scope that the variable BEHALF_SCOPE gives, if it is set. This must come before
 * anything is registered, because SQLite unloads a library whose entry point fails. */
PRIVATE void scope_inherit(Call *call);

/* Makes the connection's scope visible to triggers, and then calls watch_register(). */
PRIVATE void scope_publish(Call *call);

/* Whether an earlier load did so on this connection. */
PRIVATE bool scope_is_published(Call *call);

#define WATCH_MODULE "behalf_watch"

/* Registers the module that tells us when a transaction ends. */
PRIVATE void watch_register(Call *call);

/* Arranges for the open transaction's end to end the scopes that were opened inside it. */
PRIVATE void watch_transaction(Call *call);

#endif
