/* What untrusted SQL may see of the main database, and which functions it may call.
 *
 * Finding that out takes longer than most statements do, so the connection remembers it until the
 * schema changes. */
#ifndef BEHALF_GUARD_EXPOSURE_H
#define BEHALF_GUARD_EXPOSURE_H

#include "base/base.h"

typedef enum Sight {
  SIGHT_ABSENT, /* main has no table or view of that name */
  SIGHT_OURS,
  SIGHT_CLOSED, /* for the reason in `why` */
  SIGHT_VIEW,
  SIGHT_TABLE,
} Sight;

typedef struct Exposure {
  Sight sight;
  const char *why;
  const char *const *secrets;    /* the columns that cannot be read, up to a NULL */
  const char *readable;          /* the other columns, for a message about a secret */
  const char *const *unrecorded; /* the masked and the excluded columns, up to a NULL */
  sqlite3_int64 table_id;        /* 0 unless it is tracked */
  bool is_recorded;              /* false while a migration has left its triggers behind */
} Exposure;

/* Forgets what may no longer hold. The call has a lock on main, and keeps it while it asks. */
PRIVATE void exposures_refresh(Call *call);

/* Lasts until the next refresh. On failure, the table is absent. */
PRIVATE const Exposure *exposure_of(Call *call, const char *table);

PRIVATE bool exposure_lists(const char *const *columns, const char *column);

PRIVATE bool exposure_allows_function(Call *call, const char *function);

/* Whether it is one of SQLite's own tables or table-valued functions that shows only its arguments
 * or the schema. */
PRIVATE bool exposure_allows_builtin(const char *table);

#endif
