/* The table and the row that a question is about, from their names as a person gives them. */
#ifndef BEHALF_CAPTURE_SUBJECT_H
#define BEHALF_CAPTURE_SUBJECT_H

#include "capture/registry.h"

/* From a row's key as a person gives it to the key as history has it. */
typedef struct KeyFinder KeyFinder;

/* Returns NULL on failure. */
PRIVATE KeyFinder *key_finder_new(Call *call, const Tracking *tracking, const Fields *description);

/* Which row is meant. After a key changed from 'bob' to 'Bob' under NOCASE, 'bob' names both the
 * history under the old key and the live row. */
typedef enum KeyUse { KEY_OF_ANY_ROW, KEY_OF_LIVE_ROW } KeyUse;

/* The key that history has, or would have, for a row that a person calls `given`; NULL if no row
 * can have it. With no finder, as for a table that is gone, it is `given`. */
PRIVATE sqlite3_value *key_resolve(Call *call, const KeyFinder *finder, sqlite3_value *given,
                                   KeyUse use);

/* The table that a question is about. */
typedef struct Subject {
  sqlite3_int64 table_id;
  bool tracked;
  Tracking *tracking; /* NULL, like the two below, if only the table's history is left */
  Fields *description;
  KeyFinder *keys;
} Subject;

/* Finds a table that has history, and points the call at its database. Returns NULL on failure. */
PRIVATE Subject *subject_open(Call *call, const char *name);

#endif
