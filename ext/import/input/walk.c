#include "import/input/walk.h"

#include <stdlib.h>

#include "base/map.h"

typedef struct Folder {
  struct Folder *outer;
  Arena arena;
  const char *path;
  const char **names;
  size_t count, capacity, next;
} Folder;

struct FolderWalk {
  Folder *folder;
  Arena lasting, current; /* for the whole walk, and for the current file */
  Map entered;
};

static void add_name(void *context, const char *name) {
  Folder *folder = context;
  if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) return;
  if (folder->count == folder->capacity) {
    size_t capacity = 2 * folder->capacity + 64;
    const char **names = (const char **)arena_alloc(&folder->arena, capacity * sizeof *names);
    if (!names) return;
    for (size_t i = 0; i < folder->count; i++) names[i] = folder->names[i];
    folder->names = names;
    folder->capacity = capacity;
  }
  folder->names[folder->count++] = arena_copy(&folder->arena, text_of(name)).start;
}

static int by_file_name(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Returns 0 or an errno. */
static int enter_folder(FolderWalk *walk, const char *path) {
  if (map_get(&walk->entered, path)) return 0;
  Folder *folder = arena_alloc(&walk->lasting, sizeof *folder);
  if (!folder) return 0;
  folder->outer = walk->folder;
  folder->arena.call = walk->lasting.call;
  folder->path = arena_copy(&walk->lasting, text_of(path)).start;
  map_put(&walk->lasting, &walk->entered, folder->path, folder);
  walk->folder = folder;
  int error = folder_list(&folder->arena, path, add_name, folder);
  if (folder->names)
    qsort((void *)folder->names, folder->count, sizeof *folder->names, by_file_name);
  return error;
}

static void leave_folder(FolderWalk *walk) {
  arena_clear(&walk->folder->arena);
  walk->folder = walk->folder->outer;
}

static void end_walk(void *resource) {
  FolderWalk *walk = resource;
  while (walk->folder) leave_folder(walk);
  arena_clear(&walk->lasting);
  arena_clear(&walk->current);
}

FolderWalk *walk_start(Call *call, const FileInfo *folder) {
  FolderWalk *walk = call_alloc(call, sizeof *walk);
  if (!walk || !call_defer(call, end_walk, walk)) return NULL;
  walk->lasting.call = walk->current.call = call;
  int error = enter_folder(walk, folder->path);
  if (error) {
    call_error(call, "cannot read the folder \"%s\": %s", folder->path, strerror(error));
  }
  return call_ok(call) ? walk : NULL;
}

bool walk_next(FolderWalk *walk, FileInfo *file) {
  while (walk && walk->folder && call_ok(walk->lasting.call)) {
    Folder *folder = walk->folder;
    if (folder->next == folder->count) {
      leave_folder(walk);
      continue;
    }
    arena_clear(&walk->current);
    const char *path = arena_printf(&walk->current, "%s" PATH_SEPARATOR "%s", folder->path,
                                    folder->names[folder->next++]);
    *file = file_inspect(&walk->current, path, true);
    if (file->kind == FILE_FOLDER) {
      file->error = enter_folder(walk, file->path);
      if (!file->error) continue;
      file->kind = FILE_UNREADABLE;
    }
    return call_ok(walk->lasting.call);
  }
  return false;
}
