#include <stdlib.h>

#include "base/map.h"
#include "import/input/input.h"

typedef struct WalkEntry {
  const char *folder, *name;
} WalkEntry;

typedef struct Walk {
  Arena arena;
  Map entered;
  const char *folder; /* the one that is being listed */
  WalkEntry *stack;   /* the entries that are still to come, with the next on top */
  size_t count, capacity;
} Walk;

static void push_entry(void *context, const char *name) {
  Walk *walk = context;
  if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) return;
  if (walk->count == walk->capacity) {
    WalkEntry *larger = arena_alloc(&walk->arena, (2 * walk->count + 64) * sizeof *larger);
    if (!larger) return;
    if (walk->stack) memcpy(larger, walk->stack, walk->count * sizeof *larger);
    walk->stack = larger;
    walk->capacity = 2 * walk->count + 64;
  }
  name = arena_copy(&walk->arena, text_of(name)).start;
  walk->stack[walk->count++] = (WalkEntry){walk->folder, name};
}

static int last_name_first(const void *a, const void *b) {
  return strcmp(((const WalkEntry *)b)->name, ((const WalkEntry *)a)->name);
}

/* Returns 0 or an errno. */
static int enter_folder(Walk *walk, const char *path) {
  if (map_get(&walk->entered, path)) return 0;
  walk->folder = arena_copy(&walk->arena, text_of(path)).start;
  map_put(&walk->arena, &walk->entered, walk->folder, walk);
  size_t first = walk->count;
  int error = folder_list(&walk->arena, path, push_entry, walk);
  if (walk->stack)
    qsort(walk->stack + first, walk->count - first, sizeof(WalkEntry), last_name_first);
  return error;
}

void folder_walk(Call *call, const char *path, void (*visit)(void *, const FileInfo *),
                 void *context) {
  Walk walk = {.arena.call = call};
  int error = enter_folder(&walk, path);
  if (error) call_error(call, "cannot read the folder \"%s\": %s", path, strerror(error));
  for (Arena scratch = {.call = call}; walk.count > 0 && call_ok(call); arena_clear(&scratch)) {
    WalkEntry entry = walk.stack[--walk.count];
    path = arena_printf(&scratch, "%s" PATH_SEPARATOR "%s", entry.folder, entry.name);
    FileInfo file = file_inspect(&scratch, path, true);
    if (file.kind == FILE_FOLDER) file.error = enter_folder(&walk, file.path);
    if (call_ok(call) && (file.kind != FILE_FOLDER || file.error)) visit(context, &file);
  }
  arena_clear(&walk.arena);
}
