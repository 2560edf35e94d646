/* The files under a folder, in the order of their names. */
#ifndef BEHALF_IMPORT_INPUT_WALK_H
#define BEHALF_IMPORT_INPUT_WALK_H

#include "import/input/files.h"

typedef struct FolderWalk FolderWalk;

/* The walk lasts until the call unwinds. NULL on failure. */
PRIVATE FolderWalk *walk_start(Call *call, const FileInfo *folder);

/* Gives the next file, or unreadable folder; its path is valid until the next call. Links are
 * followed, but no folder is entered twice. Returns false at the end, and on failure. */
PRIVATE bool walk_next(FolderWalk *walk, FileInfo *file);

#endif
