/* One call of behalf_import(). */
#ifndef BEHALF_IMPORT_IMPORTER_H
#define BEHALF_IMPORT_IMPORTER_H

#include "import/formats/format.h"
#include "import/progress.h"
#include "schema/objects.h"

/* What the call has added, and what it has passed over. */
typedef struct ImportCounts {
  sqlite3_int64 files, unchanged_files, skipped_files, skipped_lines;
  sqlite3_int64 sessions, turns, messages, responses;
} ImportCounts;

typedef struct Importer {
  Call *call;
  const char *cause;
  const Format *only; /* the format that was asked for, if any */
  ImportCounts counts;
  Progress progress;
  JsonReader json;

  /* The file that is being read. */
  const char *path;
  const Format *format;
  const Format *registered; /* the last format whose agent was registered as an actor */

  /* See batch.h. `writing` says that a batch is open, and `sealed` that the database has a seal. */
  bool commits, writing, sealed;
  sqlite3_int64 batch_start, clock;
  const Object *lifted;
  Cleanup *batch_mark;
} Importer;

#endif
