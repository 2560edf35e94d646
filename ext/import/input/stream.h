/* A file's bytes, or a BLOB's, as UTF-8, a block at a time. */
#ifndef BEHALF_IMPORT_INPUT_STREAM_H
#define BEHALF_IMPORT_INPUT_STREAM_H

#include <stdio.h>

#include "base/arena.h"

enum { STREAM_BLOCK = 64 * 1024 };

typedef enum Encoding { UTF8, UTF16_LITTLE, UTF16_BIG } Encoding;

typedef struct Stream {
  Call *call;
  FILE *file;
  Text bytes;
  sqlite3_int64 offset; /* how many bytes it has read */
  Encoding encoding;

  /* If the input is compressed, how, and what to do, as the rest of a sentence. */
  const char *compression;

  /* The bytes from `start` to `end` are unread, and padded for json_read(). A reader moves `start`.
   */
  char *buffer;
  size_t start, end, capacity;

  /* UTF-16 on its way there, after a byte order mark. `carried` bytes are of a split character. */
  size_t carried;
  unsigned char wide[2 + STREAM_BLOCK];
} Stream;

/* Reads `file`, or `bytes` if that is NULL. It lasts until the call unwinds. NULL on failure. */
PRIVATE Stream *stream_open(Call *call, FILE *file, Text bytes);

/* Adds a block to what is unread, which may move. Returns false at the end, and on failure. */
PRIVATE bool stream_fill(Stream *stream);

static inline Text stream_unread(const Stream *stream) {
  return (Text){stream->buffer + stream->start, stream->end - stream->start};
}

#endif
