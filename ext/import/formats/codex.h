/* Codex CLI's rollouts: a log in JSON Lines. codex.c reads the lines that matter into entries, and
 * codex_thread.c plays those in order. */
#ifndef BEHALF_IMPORT_FORMATS_CODEX_H
#define BEHALF_IMPORT_FORMATS_CODEX_H

#include "import/formats/format.h"

typedef enum EntryKind {
  ENTRY_ITEM,
  ENTRY_TYPED, /* the event that says which user item a person typed */
  ENTRY_START,
  ENTRY_END,
  ENTRY_ROLLBACK,
  ENTRY_COUNT, /* usage, from a running total */
  ENTRY_REPORT /* usage, with the response's id */
} EntryKind;

typedef struct CodexEntry {
  EntryKind kind;
  sqlite3_int64 time;
  const char *id;      /* of the turn that starts, or of the response */
  const char *outcome; /* of the turn that ends */
  sqlite3_int64 turns; /* that are rolled back */

  Message *message;
  const char *words; /* of a user item that may be typed, or of the event */
  bool confirmed;    /* by an event */

  const char *model;
  sqlite3_int64 tokens[TOKEN_KINDS];
  sqlite3_uint64 hash; /* of what tells it from others that have no id */

  struct CodexEntry *next;
} CodexEntry;

typedef struct CodexFile {
  const char *id, *parent, *relation, *title;
  const char *root; /* the furthest ancestor that the file names */
  Ancestor *ancestors, *last_ancestor;
  sqlite3_int64 time;
  sqlite3_int64 lines, first_own_line, continues_from;
  const char *model;
  sqlite3_uint64 last_total;
  bool marks_typed, says_copied;
  CodexEntry *entries, *last_entry;
} CodexFile;

PRIVATE void codex_finish(Transcript *transcript, void *state);

#endif
