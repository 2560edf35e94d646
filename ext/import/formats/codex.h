/* A Codex CLI rollout is the log of one thread (a session), in JSON Lines. After the header come
 * the model's items, and events that mark turns, repeat items and count tokens:
 *
 *   {"type":"session_meta","payload":{"id":"s1"}}
 *   {"type":"event_msg","payload":{"type":"task_started","turn_id":"t1"}}
 *   {"type":"response_item","payload":{"type":"message","role":"user","content":[...]}}
 *
 * codex.c reads the lines that matter into entries, and codex_thread.c plays those in order. */
#ifndef BEHALF_IMPORT_FORMATS_CODEX_H
#define BEHALF_IMPORT_FORMATS_CODEX_H

#include "import/formats/format.h"

typedef enum EntryKind {
  ENTRY_ITEM,
  ENTRY_TYPED, /* the event that says which user item a person typed */
  ENTRY_START, /* derived ids depend on this constant's value */
  ENTRY_END,
  ENTRY_ROLLBACK,
  ENTRY_COUNT, /* a count: usage from a token_count event, which has no id */
  ENTRY_REPORT /* a report: usage from a token_usage_record line, with the response's id */
} EntryKind;

typedef struct CodexEntry {
  EntryKind kind;
  sqlite3_int64 time;
  const char *id;      /* of the turn that starts, or of the response */
  const char *outcome; /* of the turn that ends */
  sqlite3_int64 turns; /* how many are rolled back */

  Message *message;
  const char *words; /* the text of an ENTRY_TYPED, or of a user item that may be typed */
  bool confirmed;    /* the item is known to be a prompt */

  Response *usage;
  sqlite3_uint64 hash; /* of the content or the counts, to derive an id from */
  bool is_first;       /* the count is all of the running total */

  struct CodexEntry *next;
} CodexEntry;

typedef struct CodexFile {
  const char *id, *parent, *relation, *title;
  const char *root; /* the furthest ancestor that the file names */
  Ancestor *ancestors, *last_ancestor;
  sqlite3_int64 time;
  const char *base; /* the rollout that this one goes on from */
  sqlite3_int64 lines, ordinal, first_own_line, continues_from;
  const char *model;
  sqlite3_uint64 last_total;
  bool marks_typed, says_copied, paginated;
  bool delegated; /* an agent writes the prompts */
  CodexEntry *entries, *last_entry;
} CodexFile;

PRIVATE void codex_finish(Transcript *transcript, void *state);

#endif
