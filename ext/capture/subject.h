/* The table that a question is about. */
#ifndef BEHALF_CAPTURE_SUBJECT_H
#define BEHALF_CAPTURE_SUBJECT_H

#include "capture/key.h"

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
