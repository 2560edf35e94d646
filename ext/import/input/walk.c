#include <stdlib.h>

#include "base/map.h"
#include "import/input/input.h"

typedef struct FolderWalk {
  Arena arena;
  Map entered;
  const char *folder; /* the one that is being listed */
  const char **stack; /* the paths that are still to come, with the next on top */
  size_t count, capacity;
} FolderWalk;

static void push_entry(void *context, const char *name) {
  FolderWalk *walk = context;
  if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) return;
  if (walk->count == walk->capacity) {
    const char **larger =
        (const char **)arena_alloc(&walk->arena, (2 * walk->count + 64) * sizeof *larger);
    if (!larger) return;
    if (walk->stack) memcpy((void *)larger, (void *)walk->stack, walk->count * sizeof *larger);
    walk->stack = larger;
    walk->capacity = 2 * walk->count + 64;
  }
  walk->stack[walk->count++] =
      arena_printf(&walk->arena, "%s" PATH_SEPARATOR "%s", walk->folder, name);
}

static int last_name_first(const void *a, const void *b) {
  return strcmp(*(const char *const *)b, *(const char *const *)a);
}

/* Returns 0 or an errno. */
static int enter_folder(FolderWalk *walk, const char *path) {
  if (map_get(&walk->entered, path)) return 0;
  walk->folder = arena_copy(&walk->arena, text_of(path)).start;
  map_put(&walk->arena, &walk->entered, walk->folder, walk);
  size_t first = walk->count;
  int error = folder_list(&walk->arena, path, push_entry, walk);
  if (walk->stack)
    qsort((void *)(walk->stack + first), walk->count - first, sizeof(char *), last_name_first);
  return error;
}

void folder_walk(Call *call, const char *path, void (*visit)(void *, const FileInfo *),
                 void *context) {
  FolderWalk walk = {.arena.call = call};
  int error = enter_folder(&walk, path);
  if (error) call_error(call, "cannot read the folder \"%s\": %s", path, strerror(error));
  for (Arena scratch = {.call = call}; walk.count > 0 && call_ok(call); arena_clear(&scratch)) {
    FileInfo file = file_inspect(&scratch, walk.stack[--walk.count], true);
    if (file.kind == FILE_FOLDER) file.error = enter_folder(&walk, file.path);
    if (call_ok(call) && (file.kind != FILE_FOLDER || file.error)) visit(context, &file);
  }
  arena_clear(&walk.arena);
}
