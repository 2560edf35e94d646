#ifndef BEHALF_CAPTURE_ERASE_DELETED_H
#define BEHALF_CAPTURE_ERASE_DELETED_H

#include "base/call.h"

/* Readies the file for a table whose deleted rows are erased by its triggers, and erases those that
 * were logged as deleted after `since` without them. `is_new` says that the triggers were just
 * made. Returns whether the file lacked something. */
bool deleted_rows_ready(Call *call, sqlite3_int64 table_id, sqlite3_int64 since, bool is_new);

#endif
