/* The file system, as far as an import needs it. Paths are UTF-8 on every platform. */
#ifndef BEHALF_IMPORT_INPUT_FILES_H
#define BEHALF_IMPORT_INPUT_FILES_H

#include <stdio.h>

#include "base/base.h"

typedef enum FileKind { FILE_REGULAR, FILE_FOLDER, FILE_SPECIAL, FILE_UNREADABLE } FileKind;

typedef struct FileInfo {
  const char *path; /* absolute, with no symbolic link in it, unless the file is unreadable */
  FileKind kind;
  int error; /* an errno, if it is unreadable */
  sqlite3_int64 size, modified_ns;
} FileInfo;

/* Set `in_real_folder` if the path is absolute and only its last part can be a symbolic link. */
PRIVATE FileInfo file_inspect(Arena *arena, const char *path, bool in_real_folder);

/* Opens a file until the arena's call unwinds. Returns NULL, with errno set, if it cannot. */
PRIVATE FILE *file_open(Arena *arena, const char *path);

/* Calls `visit` with the name of each entry in a folder. Returns 0 or an errno. */
PRIVATE int folder_list(Arena *arena, const char *path, void (*visit)(void *, const char *),
                        void *context);

/* The user's home folder, or NULL. */
PRIVATE const char *home_folder(Arena *arena);

PRIVATE bool stderr_is_terminal(void);

#ifdef _WIN32
#define PATH_SEPARATOR "\\"
#else
#define PATH_SEPARATOR "/"
#endif

#endif
