/* Finding files, and cutting them into records. Paths are UTF-8 on every platform. */
#ifndef BEHALF_IMPORT_INPUT_INPUT_H
#define BEHALF_IMPORT_INPUT_INPUT_H

#include <stdio.h>

#include "import/input/json.h"

#ifdef _WIN32
#define PATH_SEPARATOR "\\"
#else
#define PATH_SEPARATOR "/"
#endif

typedef struct FileInfo {
  const char *path; /* absolute, with no symbolic link in it, unless the file is unreadable */
  enum { FILE_REGULAR, FILE_FOLDER, FILE_SPECIAL } kind;
  int error; /* an errno, if it is unreadable */
  sqlite3_int64 size, modified_ns;
} FileInfo;

/* Set `in_real_folder` if the path is absolute and only its last part can be a symbolic link. */
PRIVATE FileInfo file_inspect(Arena *arena, const char *path, bool in_real_folder);

/* Returns NULL, with errno set, if the file cannot be opened. */
PRIVATE FILE *file_open(Arena *arena, const char *path);

/* Calls `visit` with the name of each entry in a folder. Returns 0 or an errno. */
PRIVATE int folder_list(Arena *arena, const char *path, void (*visit)(void *, const char *),
                        void *context);

/* Calls `visit` for each file or unreadable folder under a folder, in the order of their names.
 * Links are followed, but no folder is entered twice. */
PRIVATE void folder_walk(Call *call, const char *path, void (*visit)(void *, const FileInfo *),
                         void *context);

/* The user's home folder, or NULL. */
PRIVATE const char *home_folder(Arena *arena);

PRIVATE bool stderr_is_terminal(void);

enum { SOURCE_BLOCK = 64 * 1024, SOURCE_MAX_RECORD = 128 * 1024 * 1024 };

/* A file or a BLOB that is read a record at a time. A record is a line of JSON Lines, an element of
 * a JSON array, or a whole indented value. Start one with `call`, and with `file` or `bytes`. */
typedef struct Source {
  Call *call;
  FILE *file;
  Text bytes;
  sqlite3_int64 offset;    /* how many bytes have been read */
  int error;               /* the errno of a read that failed, which ends the input */
  const char *compression; /* NULL, or the end of a message that says how to unpack the input */

  /* The present record, which is valid until the next is read. */
  const Json *record; /* NULL if it is no JSON object; `fault` then says what it is */
  const char *fault;
  sqlite3_int64 line; /* on which it starts, from 1 */

  /* For stream.c. Bytes `start` to `end` are unread UTF-8, and are padded for json_read(). */
  char *buffer;
  size_t start, end, capacity;
  unsigned char *wide; /* for UTF-16, a byte order mark and then a block to convert */
  size_t carried;      /* the bytes in `wide` that are left from a split character */

  /* For source.c. ELEMENTS are those of an array whose opening bracket has been consumed. */
  enum { LINES, VALUES, ELEMENTS } framing;
  char newline;
  sqlite3_int64 lines_passed;
  JsonReader json;
} Source;

/* The source must stay where it is until the call unwinds, which closes its file. */
PRIVATE void source_open(Source *source);

/* Reads the next record that is not blank. Returns false at the end, and on failure. */
PRIVATE bool source_next(Source *source);

/* Reads the first block, and finds the encoding. */
PRIVATE void stream_start(Source *source);

/* Reads another block, which may move the buffer. Returns false at the end, on failure, and on an
 * interrupt. */
PRIVATE bool stream_fill(Source *source);

static inline Text stream_unread(const Source *source) {
  return (Text){source->buffer + source->start, source->end - source->start};
}

#endif
