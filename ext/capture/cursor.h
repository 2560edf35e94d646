/* A cursor over the log's entries for one row.
 *
 * A change has one entry, its head, or several for a wide row. Each entry speaks of only some of
 * the row's columns, so ask it about a column by that column's Place. For a row that was inserted
 * with 20 columns and then had the last one updated, the cursor reads, going back:
 *
 *   seq  op      is_head  holds and changes
 *   4    update  no       column 20
 *   3    update  yes      nothing
 *   2    insert  no       columns 17 to 20
 *   1    insert  yes      columns 1 to 16
 *
 * The two changes are known by the seqs of their heads, 3 and 1. */
#ifndef BEHALF_CAPTURE_CURSOR_H
#define BEHALF_CAPTURE_CURSOR_H

#include <stdint.h>
#include "capture/log.h"

typedef enum Direction { BACKWARD, FORWARD } Direction;

typedef struct Cursor {
  sqlite3_int64 table_id;
  sqlite3_stmt *entries;

  /* The present entry. */
  sqlite3_int64 seq;
  Op op;
  bool is_head;
  bool arrives;  /* its change brought the row here from another key */
  bool replaces; /* its change wrote the whole row, though it may hold only the changed cells */
  int part;      /* private, like the rest */
  sqlite3_uint64 mask;
  int steps; /* since it last sought or skipped */
} Cursor;

/* A cursor lasts until the call unwinds. One that goes forward visits only heads, and has no
 * values. */
PRIVATE Cursor cursor_open(Call *call, sqlite3_int64 table_id, Direction direction);

/* Stands just after the entry `seq`, among the entries under `key`. So a step back gives that entry
 * or an earlier one, and a step forward gives a later one. */
PRIVATE void cursor_seek(Call *call, Cursor *cursor, sqlite3_value *key, sqlite3_int64 seq);

/* Moves to the next entry, and returns whether there is one. */
PRIVATE bool cursor_step(Call *call, Cursor *cursor);

/* Going back, whether the cursor is at a head, and has read so many entries that a skip may pay. */
PRIVATE bool cursor_should_skip(const Cursor *cursor);

/* From there, passes over the updates that change none of the `wanted` places, several times faster
 * than stepping would. The next step gives the first entry that is no such update. */
PRIVATE void cursor_skip(Call *call, Cursor *cursor, const Place *const *wanted, int count);

/* Orders a place among the entries of a change: below zero if it is in an earlier entry than the
 * present one, and zero if it is in that. registry_places() lists the places in this order. */
PRIVATE int cursor_compare(const Cursor *cursor, const Place *place);

/* Whether the entry has the column's value: because that changed, or as part of a whole row. */
PRIVATE bool cursor_holds(const Cursor *cursor, const Place *place);

/* Whether the entry's change gave the column a new value. */
PRIVATE bool cursor_changes(const Cursor *cursor, const Place *place);

/* The value that the entry holds. It lasts until the cursor moves. */
PRIVATE sqlite3_value *cursor_value(const Cursor *cursor, const Place *place);

/* Whether that value was erased or pruned. It then reads as NULL. */
PRIVATE bool cursor_has_lost(Call *call, const Cursor *cursor, const Place *place);

/* For an entry that `arrives`: goes on back under the key that the row came from. Returns the seq
 * of the entry with which the row left that key. */
PRIVATE sqlite3_int64 cursor_follow_back(Call *call, Cursor *cursor);

/* A change, and the key under which it left the row. The key belongs to the call. */
typedef struct Change {
  sqlite3_int64 seq;
  Op op;
  sqlite3_value *key;
  bool moves; /* it took the row away from the key that the cursor reads */
} Change;

/* Going forward, the change that the entry belongs to. Returns false for an OP_VACATE that no
 * change accounts for, which an app's trigger causes by moving a row again before its move is
 * logged. */
PRIVATE bool cursor_change(Call *call, const Cursor *cursor, Change *change);

#endif
