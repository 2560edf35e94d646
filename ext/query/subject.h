/* The table and the row that a question is about. */
#ifndef BEHALF_QUERY_SUBJECT_H
#define BEHALF_QUERY_SUBJECT_H

#include "base/template.h"
#include "capture/registry.h"

typedef struct Subject {
  sqlite3_int64 table_id;
  bool tracked;
  Tracking *tracking; /* NULL, like the two below, if only the table's history is left */
  Record *description;
  sqlite3_stmt *canonical_key;
} Subject;

/* Finds a table that has history, and points the call at its database. Returns NULL on failure. */
Subject *subject_open(Call *call, const char *name);

/* After 'bob' became 'Bob' under NOCASE, 'bob' is both a key with a past and a live row's name. */
typedef enum KeyUse { KEY_OF_ANY_ROW, KEY_OF_LIVE_ROW } KeyUse;

/* The key that history has, or would have, for a row that a person calls `given`; NULL if no row
 * can have it. */
sqlite3_value *subject_key(Call *call, const Subject *subject, sqlite3_value *given, KeyUse use);

#endif
