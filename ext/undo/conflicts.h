/* Reading what happened to a row since the target first changed it. */
#ifndef BEHALF_UNDO_CONFLICTS_H
#define BEHALF_UNDO_CONFLICTS_H

#include "undo/plan.h"

/* Follows a new row of the plan to the end of the log. Gives it its steps, and its floors: what
 * others have overwritten since is a conflict, and stays unless the plan forces. */
void conflicts_follow_row(Call *call, Plan *plan, Row *row);

/* "by Ana in change 7", for a message. */
const char *conflicts_by_whom(Call *call, sqlite3_int64 seq);

#endif
