/* One call of behalf_import(). */
#ifndef BEHALF_IMPORT_IMPORTER_H
#define BEHALF_IMPORT_IMPORTER_H

#include "import/claims.h"
#include "import/formats/format.h"
#include "import/input/files.h"
#include "import/progress.h"
#include "schema/objects.h"

/* What the call has added, and what it has passed over. */
typedef struct ImportCounts {
  sqlite3_int64 files, unchanged_files, skipped_files, skipped_lines, notices;
  sqlite3_int64 sessions, turns, messages, responses;
} ImportCounts;

typedef struct Importer {
  Call *call;
  const char *cause;
  const Format *only; /* the format that was asked for, if any */
  ImportCounts counts;
  Progress progress;
  JsonReader json;
  Arena *arena;
  bool saw_transcript, knows_causeless;
  Map causeless; /* the paths of imported sessions that have no cause */

  /* The file that is being read. */
  const char *path;
  const Format *format;
  bool is_outdated;         /* earlier readers read it; see sql/import/mend.sql */
  bool reads_twice;         /* mending has outdated files that this call may have passed already */
  const Format *registered; /* the last format whose agent was registered as an actor */

  /* See batch_join(). `writing` says that a batch is open, and `sealed` that the database has a
   * seal. */
  bool commits, writing, sealed;
  sqlite3_int64 batch_start, clock;
  const Object *lifted;
  Cleanup *batch_mark;
} Importer;

typedef struct Input {
  FileInfo file;    /* made up for a BLOB */
  Text blob;        /* `start` is NULL for a file */
  const char *name; /* the file's name, or NULL for a BLOB that was given none */
  bool is_named;    /* it is the call's argument, so not being a transcript is an error */
  bool may_wait;    /* it may be put off until its parent session's file is read */
} Input;

/* Imports one file or BLOB: detects its format, reads it, and notes what was skipped. Returns false
 * if the input was put off (see `may_wait`), and must be passed again later. */
PRIVATE bool input_import(Importer *importer, const Input *input);

/* An import writes in batches of whole files. During a batch the conversation's triggers are lifted
 * (schema/guards.h). They are made for a live conversation, so on a finished tree of messages they
 * would be slow, and could not always express it.
 *
 * Outside a transaction each batch is committed, so an interrupt keeps the earlier batches, and
 * other writers can get the lock. */

/* Opens a batch if none is open; call it before writing each file. Ending the batch unwinds the
 * call to this point, so nothing that is deferred during a batch may be used after it. */
PRIVATE void batch_join(Importer *importer);

/* Call after each file. Ends the batch if it is large enough, and starts the next transaction. */
PRIVATE void batch_yield(Importer *importer);

PRIVATE void batch_end(Importer *importer);

/* Writes a session that a format's reader made; storing one again adds only what is new. Returns
 * false, and stores nothing, if the session has been deleted. Call it inside a batch. */
PRIVATE bool store_session(Importer *importer, Transcript *transcript, Session *session);

/* Repairs the fork point, turns and inheritance of the session, of the sessions that it took rows
 * from, and of the sessions that inherit from those. claims.h has an example. `moved` says
 * that some of its messages may follow others than before. */
PRIVATE void relink(Importer *importer, const char *session, const Owner *owners, bool moved);

/* The same for a session whose messages have moved, and for all that inherit from it. */
PRIVATE void relink_with_heirs(Importer *importer, const char *session);

/* Joins a Codex thread whose rows have just been stored to what other files have said of it. */
PRIVATE void rollouts_join(Importer *importer, Arena *arena, const Session *session);

#endif
