/* The log's layout, as C knows it. sql/capture/stored/log.sql defines and explains it. */
#ifndef BEHALF_CAPTURE_LOG_H
#define BEHALF_CAPTURE_LOG_H

#include "base/base.h"

/* The kinds of entry. */
typedef enum Op {
  OP_VACATE = -2, /* the row left this key for another */
  OP_DELETE,
  OP_UPDATE,
  OP_INSERT,
  OP_BASELINE, /* the row was there when tracking began */
  OP_REWRITE   /* an update that holds the unchanged cells too, as a change of key does */
} Op;

static inline bool op_holds_row(Op op) {
  return op > OP_UPDATE;
}

static inline bool op_starts_row(Op op) {
  return op == OP_INSERT || op == OP_BASELINE;
}

static inline bool op_ends_row(Op op) {
  return op < OP_UPDATE;
}

enum {
  KEY_SLOT = 0,                /* stands for the entry's row_key */
  LOG_SLOTS = 16,              /* numbered from 1 */
  BY_REPLACE = 2 << LOG_SLOTS, /* in the mask of an update */
  EXCLUDED_PART = -1,
  MAX_NOTED_VALUES = LOG_SLOTS, /* in a row of behalf_notes */
  MAX_KEY_COLUMNS = MAX_NOTED_VALUES,
};

typedef enum Treatment { TREAT_RECORD, TREAT_MASK, TREAT_EXCLUDE, TREATMENTS } Treatment;

/* Where the log keeps a column: a row of behalf_columns. Other subjects hand it to a Cursor. */
typedef struct Place {
  const char *name;
  Treatment treatment;
  sqlite3_int64 since, until; /* it serves the entries after the first, up to the second */
  bool open;                  /* the registry has it, and has not closed it */
  bool rewritten;             /* a rule may write the column again, after the app has */
  bool streamed;              /* see sql/capture/stored/streamed.sql */
  bool blank;                 /* it is being added, and needs no entries; see reconcile_blanks() */
  int part, slot;             /* private */
  struct Place *next;
} Place;

/* Whether the column is the whole of the primary key. Its value is then the entry's key. */
static inline bool place_is_key(const Place *place) {
  return place->slot == KEY_SLOT;
}

/* The column's cell in an entry, as the `cells` of behalf_erasing name it. Cells combine with |. */
static inline sqlite3_int64 place_cell(const Place *place) {
  return (sqlite3_int64)1 << place->slot;
}

/* The last entry that is no later than `unix_ms`, or 0. */
PRIVATE sqlite3_int64 log_seq_at(Call *call, sqlite3_int64 unix_ms);

/* The seq that a person has typed. Anything but digits is an error. */
PRIVATE sqlite3_int64 log_read_seq(Call *call, const char *text);

#endif
