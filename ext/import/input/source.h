/* A file's bytes, or a BLOB's, cut into records. A record is a line of JSON Lines, an element of a
 * JSON array, or a whole indented value. Only the current record is in memory. */
#ifndef BEHALF_IMPORT_INPUT_SOURCE_H
#define BEHALF_IMPORT_INPUT_SOURCE_H

#include <stdio.h>

#include "base/base.h"

enum { SOURCE_MAX_RECORD = 128 * 1024 * 1024 };

typedef struct Source Source;

typedef struct RawRecord {
  char *text; /* UTF-8, padded for json_read(); NULL if it is over SOURCE_MAX_RECORD */
  size_t length;
  sqlite3_int64 line; /* on which it starts, from 1 */
  bool unfinished;    /* the input ended before the record's newline or closing bracket */
} RawRecord;

/* Reads `file`, or `bytes` if `file` is NULL. Lasts until the call unwinds. NULL on failure. */
PRIVATE Source *source_open(Call *call, FILE *file, Text bytes);

/* Stream's `compression`: NULL, or the end of a message that says how to unpack the input. */
PRIVATE const char *source_compression(const Source *source);

/* Gives the next record that is not blank, which is valid until the next call. Returns false at the
 * end, and on failure. sqlite3_interrupt() stops it even within a long record. */
PRIVATE bool source_next(Source *source, RawRecord *record);

/* How many bytes of the input have been read. */
PRIVATE sqlite3_int64 source_offset(const Source *source);

/* The errno of a read that failed, which ends the records; 0 if none has. */
PRIVATE int source_error(const Source *source);

#endif
