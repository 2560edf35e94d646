/* Events, and their place among the changes. */
#ifndef BEHALF_SCOPE_EVENTS_H
#define BEHALF_SCOPE_EVENTS_H

#include "base/base.h"

/* Records an event in the present scope, and returns its id. `subject` and `detail` may be NULL. */
PRIVATE sqlite3_int64 event_record(Call *call, const char *kind, const char *subject,
                                   const char *detail);

/* The seq of the log's newest entry; 0 if it has none. Fails if any entry's seq is so far from zero
 * that arithmetic on seqs could overflow. */
PRIVATE sqlite3_int64 newest_seq(Call *call);

#endif
