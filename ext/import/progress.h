/* A line that shows how far a long import has got, if standard error is a terminal. */
#ifndef BEHALF_IMPORT_PROGRESS_H
#define BEHALF_IMPORT_PROGRESS_H

#include "base/base.h"

typedef struct Progress {
  sqlite3_int64 bytes; /* read so far */
  bool wanted, shown;
  sqlite3_int64 next_bytes, next_ms;
} Progress;

PRIVATE Progress progress_start(void);
PRIVATE void progress_advance(Progress *progress, sqlite3_int64 bytes, sqlite3_int64 files);

/* Clears the line. Takes `void *` to serve call_defer(). */
PRIVATE void progress_end(void *progress);

#endif
