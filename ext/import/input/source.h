/* A file's bytes, or a BLOB's, cut into records: the lines of JSON Lines, the elements of a JSON
 * array, or whole indented values. Only the record in hand is in memory. */
#ifndef BEHALF_IMPORT_INPUT_SOURCE_H
#define BEHALF_IMPORT_INPUT_SOURCE_H

#include <stdio.h>

#include "base/arena.h"

enum { SOURCE_MAX_RECORD = 128 * 1024 * 1024 };

typedef struct Source Source;

typedef struct RawRecord {
  char *text; /* UTF-8, padded for json_read(); NULL if it is over SOURCE_MAX_RECORD */
  size_t length;
  sqlite3_int64 line; /* on which it starts, from 1 */
  bool unfinished;    /* the input ended with nothing after it */
} RawRecord;

/* Reads `file`, or `bytes` if that is NULL. It lasts until the call unwinds. NULL on failure. */
PRIVATE Source *source_open(Call *call, FILE *file, Text bytes);

/* If the input is compressed, says how and what to do, as the rest of a sentence; or else NULL. */
PRIVATE const char *source_compression(const Source *source);

/* Gives the next record that is not blank, which lasts until the next is asked for. Returns false
 * at the end, and on failure. A long input notices sqlite3_interrupt(). */
PRIVATE bool source_next(Source *source, RawRecord *record);

/* How many bytes it has read. */
PRIVATE sqlite3_int64 source_offset(const Source *source);

#endif
