/* A file's bytes, or a BLOB's, as UTF-8, a block at a time. */
#ifndef BEHALF_IMPORT_INPUT_STREAM_H
#define BEHALF_IMPORT_INPUT_STREAM_H

#include <stdio.h>

#include "base/base.h"

enum { STREAM_BLOCK = 64 * 1024 };

typedef enum Encoding { UTF8, UTF16_LITTLE, UTF16_BIG } Encoding;

typedef struct Stream {
  Call *call;
  int error; /* the errno of a read that failed, which ends the input */
  FILE *file;
  Text bytes;
  sqlite3_int64 offset; /* how many bytes of the input have been read */
  Encoding encoding;

  /* NULL, or the end of a message that says how the input is compressed and how to unpack it. */
  const char *compression;

  /* Bytes `start` to `end` are unread, and padded for json_read(). The caller advances `start`. */
  char *buffer;
  size_t start, end, capacity;

  /* A byte order mark, then UTF-16 to convert. `carried` bytes are left from a split character. */
  size_t carried;
  unsigned char wide[2 + STREAM_BLOCK];
} Stream;

/* Reads `file`, or `bytes` if `file` is NULL. Lasts until the call unwinds. NULL on failure. */
PRIVATE Stream *stream_open(Call *call, FILE *file, Text bytes);

/* Reads another block, which may move the buffer. Returns false at the end, and on failure. */
PRIVATE bool stream_fill(Stream *stream);

static inline Text stream_unread(const Stream *stream) {
  return (Text){stream->buffer + stream->start, stream->end - stream->start};
}

#endif
