/* The rows that refer to a row through foreign keys, at any depth, now or in history. */
#ifndef BEHALF_FORGET_FAMILY_H
#define BEHALF_FORGET_FAMILY_H

#include "base/map.h"
#include "capture/subject.h"

/* The time that one row spent under one key. SQLite gives a deleted row's key out again, so the key
 * alone could stand for a stranger's row too. */
typedef struct Stay {
  sqlite3_value *key;
  sqlite3_int64 first, last; /* seqs; the last is INT64_MAX if the row is still there */
  bool is_latest;            /* no row has had the key since */
  bool is_implied; /* it is the first row's, or the row moved on to another of the stays */
  struct Stay *next;
} Stay;

/* A table, and the stays of the family's rows in it. Its `subject.table_id` is 0 if it has no
 * history, and it then only leads to the rows of other tables. */
typedef struct Kin {
  Subject subject;
  Stay *stays;
  struct Kin *next;

  /* The rest is private. */
  Stay **end;
  Map known;
} Kin;

/* Finds the family of every row that has had `key`. Only the references that still held after the
 * seq `since` are followed, and none without `children`. All of it belongs to the call. */
PRIVATE Kin *family_find(Call *call, const Subject *subject, sqlite3_value *key,
                         sqlite3_int64 since, bool children);

#endif
