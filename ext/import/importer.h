/* One call of behalf_import(). */
#ifndef BEHALF_IMPORT_IMPORTER_H
#define BEHALF_IMPORT_IMPORTER_H

#include "import/formats/format.h"
#include "import/input/input.h"
#include "schema/objects.h"

typedef struct Input {
  FileInfo file;    /* made up for a BLOB */
  Text blob;        /* `start` is NULL for a file */
  const char *name; /* the file's name, or NULL for a BLOB that was given none */
  bool is_named;    /* it is the call's argument, so not being a transcript is an error */
  struct Input *next;
} Input;

typedef struct Importer {
  Call *call;
  Arena arena;
  const char *cause;
  const Format *only; /* the format that was asked for, if any */
  Map causeless;      /* the paths of imported sessions that the cause could be given to */

  /* For the summary: what the call has read or passed over, and what it has added. */
  struct Seen {
    sqlite3_int64 files, unchanged_files, skipped_files, skipped_lines, notices;
  } seen;
  sqlite3_int64 sessions, turns, messages, responses;
  bool saw_transcript;

  bool may_wait; /* a file may be put off until its parent session's file has been read */
  Input *waiting, *last_waiting;
  bool reads_twice; /* mending has outdated files that this call may have passed already */

  /* The file that is being read. */
  const char *path;
  const Format *format, *registered; /* its format, and the last whose agent was registered */
  bool is_outdated;                  /* earlier readers read it; see sql/import/mend.sql */

  sqlite3_int64 bytes;       /* how many the call has read */
  sqlite3_int64 progress_ms; /* when to show that next; 0 if standard error is no terminal */
  bool progress_shown;

  /* The open batch, if `batch_mark` is set. */
  Cleanup *batch_mark;
  bool commits;
  sqlite3_int64 first_byte, first_clock, clock; /* the clock is the feed's last seq */
  const Object *lifted;
  JsonList *unjoined; /* the sessions that have new rollouts */
} Importer;

/* Imports one file or BLOB: detects its format, reads it, and notes what was skipped. Returns false
 * if the input was put off (see `may_wait`), and must be passed again later. */
PRIVATE bool input_import(Importer *importer, const Input *input);

/* A line on standard error shows how far a long import has got. */
PRIVATE void progress_start(Importer *importer);
PRIVATE void progress_advance(Importer *importer, sqlite3_int64 bytes);

/* Opens a batch if none is open; call it before writing each file. Ending the batch unwinds the
 * call to this point, so nothing that is deferred during a batch may be used after it. */
PRIVATE void batch_join(Importer *importer);

/* Call after each file. Ends the batch if it is large enough, and starts the next transaction. */
PRIVATE void batch_yield(Importer *importer);

PRIVATE void batch_end(Importer *importer);

typedef enum Ownership {
  OWN,    /* the owner is the current session: the one that is being imported */
  SHARED, /* the owner is another session, which keeps the rows */
  TAKEN   /* the owner is another session, and the rows move to the current one */
} Ownership;

/* A stored session that has some of the claimed ids. A claim with no owner is for a new row. */
typedef struct Owner {
  const char *session;
  Ownership ownership;
  struct Owner *next;
  bool is_ancestor, is_descendant; /* of the current session */
  bool related;     /* it is known to have history in common with the current session */
  bool movable;     /* is_movable in sql/import/claims.sql holds for the two sessions */
  bool has_spawn;   /* one of the two is a sub-agent */
  int parent_order; /* 1 if only the current session names a parent; -1 if only the owner */

  const Claim *first;       /* the first claim that is truly the owner's row; NULL if none is */
  sqlite3_int64 first_time; /* the stored time of that row */
  const Message *last;      /* the last message that is truly the owner's */
  sqlite3_int64 messages;   /* how many messages are truly the owner's */
} Owner;

static inline bool claim_is(const Claim *claim, Ownership ownership) {
  return claim->owner && claim->owner->ownership == ownership;
}

/* Sets the owner of each claim, and returns the owners. The session's row must already exist. */
PRIVATE Owner *claims_resolve(Arena *arena, Session *session, const char *id_in_file);

/* While a parent is imported only in part, nothing shows that two of its forks copied the same
 * prompt from the rest of it, so one of them stores that prompt under a prefixed id. Once the
 * ancestor has the prompt, this drops the heir's row. Returns how many rows it dropped. */
PRIVATE int claims_drop_copies(Call *call, const char *heir, const char *ancestor);

/* Writes a session that a format's reader made; storing one again adds only what is new. Returns
 * false, and stores nothing, if the session has been deleted. Call it inside a batch. */
PRIVATE bool store_session(Importer *importer, Transcript *transcript, Session *session);

/* Repairs the fork points, turns and inheritance of sessions that share messages with others.
 * `moved` says that some of their messages may follow others than before. */
PRIVATE void relink(Importer *importer, Names sessions, bool moved);

/* The same for sessions whose messages have moved, and for all that inherit from them. */
PRIVATE void relink_with_heirs(Importer *importer, Names sessions);

/* Call the first after storing a Codex thread, and the second at the end of each batch. */
PRIVATE void rollouts_note(Importer *importer, const Session *session);
PRIVATE void rollouts_join(Importer *importer);

#endif
