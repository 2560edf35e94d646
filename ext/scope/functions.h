/* behalf_as(), behalf_in(), behalf_end() and behalf_current(), and the way a scope reaches
 * triggers: printf() with no arguments, which sql/schema/scope.sql explains. */
#ifndef BEHALF_SCOPE_FUNCTIONS_H
#define BEHALF_SCOPE_FUNCTIONS_H

#include "base/function.h"

extern const Function scope_functions[];

/* Makes the connection's scope visible to triggers. */
int scope_publish(Connection *conn);

/* Whether an earlier load did so on this connection. */
bool scope_is_published(Call *call);

/* Makes the statements that were prepared before the load see the scope too. */
void scope_expire_statements(Call *call);

#endif
