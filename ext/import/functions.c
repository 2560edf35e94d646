#include "import/import.h"

#include <errno.h>

#include "import/importer.h"
#include "import/input/walk.h"
#include "schema/install.h"
#include "scope/events.h"

/* A file that is put off, because its session's parent has not been read yet. */
typedef struct Waiting {
  Input input;
  struct Waiting *next;
} Waiting;

/* Importing a parent before its forks is less work, and shows more surely what a fork has copied.
 * Each round imports at least one generation. After a round without progress, no file may wait. */
static void import_waiting(Importer *importer, Waiting *waiting) {
  enum { MOST_ROUNDS = 8 };
  bool stalled = false;
  for (int round = 1; waiting && call_ok(importer->call); round++) {
    bool may_wait = !stalled && round < MOST_ROUNDS;
    stalled = true;
    for (Waiting **link = &waiting; *link && call_ok(importer->call);) {
      (*link)->input.may_wait = may_wait;
      if (input_import(importer, &(*link)->input)) {
        *link = (*link)->next;
        stalled = false;
      } else {
        link = &(*link)->next;
      }
    }
  }
}

static void import_files(Importer *importer, Arena *arena, const FileInfo *folder) {
  Waiting *waiting = NULL, **link = &waiting;
  FolderWalk *walk = walk_start(importer->call, folder);
  for (Input input = {.may_wait = true}; walk_next(walk, &input.file);) {
    input.name = input.file.path;
    if (input_import(importer, &input) || !(*link = arena_alloc(arena, sizeof **link))) continue;
    input.name = input.file.path = arena_copy(arena, text_of(input.file.path)).start;
    (*link)->input = input;
    link = &(*link)->next;
  }
  import_waiting(importer, waiting);
}

static void import_folder(Importer *importer, Arena *arena, const FileInfo *folder) {
  ImportCounts *counts = &importer->counts;
  import_files(importer, arena, folder);
  if (importer->reads_twice) {
    ImportCounts first = *counts;
    import_files(importer, arena, folder);
    *counts = (ImportCounts){first.files,         first.unchanged_files, first.skipped_files,
                             first.skipped_lines, first.notices,         counts->sessions,
                             counts->turns,       counts->messages,      counts->responses};
  }
  query_run(importer->call, SQL(clear_skipped), "k", folder->path);
  if (importer->saw_transcript) return;
  query_run(importer->call, SQL(note_skipped), "kik", folder->path, (sqlite3_int64)0,
            "is a folder with no transcript");
  counts->notices++;
}

static const char *expand_home(Arena *arena, const char *path) {
  if (path[0] != '~' || (path[1] && path[1] != '/' && path[1] != *PATH_SEPARATOR)) return path;
  const char *home = home_folder(arena);
  if (home && *home) return arena_printf(arena, "%s%s", home, path + 1);
  call_error(arena->call, "there is no home folder for ~ to mean; give the whole path");
  return path;
}

static Input named_file(Arena *arena, sqlite3_value *value) {
  Call *call = arena->call;
  const char *path = required_text(call, value, "the path");
  FileInfo file = file_inspect(arena, expand_home(arena, path), false);
  if (file.error && (*path == '{' || *path == '[')) {
    call_error(call, "the path looks like a file's text; pass that as a BLOB");
  }
  if (file.error == ENOENT || file.error == ENOTDIR) {
    call_error(
        call,
        "\"%!.1000s\" does not exist; give a transcript or a folder, such as ~/.claude/projects",
        file.path);
  }
  return (Input){file, .name = file.path, .is_named = true};
}

/* A BLOB has no modification time, so its hash stands in for one to show whether it has changed. */
static Input named_blob(Arena *arena, sqlite3_value *value, const char *name) {
  const char *bytes = sqlite3_value_blob(value);
  Text blob = {bytes ? bytes : "", (size_t)sqlite3_value_bytes(value)};
  if (!bytes && blob.length > 0) call_out_of_memory(arena->call);
  sqlite3_uint64 hash = call_ok(arena->call) ? hash_text(0, blob) : 0;
  FileInfo file = {name ? name : arena_printf(arena, "blob:%s", id_of_hash(arena, hash)),
                   .size = (sqlite3_int64)blob.length, .modified_ns = (sqlite3_int64)hash};
  return (Input){file, blob, name, .is_named = true};
}

static const char *summary(Call *call, const ImportCounts *counts) {
  return query_text(call, SQL(import_summary), "iiiiiiiii", counts->files, counts->unchanged_files,
                    counts->skipped_files, counts->sessions, counts->turns, counts->messages,
                    counts->responses, counts->skipped_lines, counts->notices);
}

static void import_function(Call *call, const Args *args) {
  enum { CAUSE, FORMAT, NAME, SCHEMA };
  Option options[] = {[CAUSE] = {.key = "cause"},
                      [FORMAT] = {.key = "format"},
                      [NAME] = {.key = "name"},
                      [SCHEMA] = {.key = "schema"}};
  options_read(call, arg_value(args, 1), options, COUNT(options));
  options_use_schema(call, &options[SCHEMA]);
  Importer *importer = call_alloc(call, sizeof *importer);
  Arena *arena = call_alloc(call, sizeof *arena);
  if (!call_ok(call)) return;
  *arena = (Arena){.call = call};
  *importer = (Importer){call,
                         options[CAUSE].text,
                         .progress = progress_start(),
                         .json.call = call,
                         .arena = arena,
                         .commits = sqlite3_get_autocommit(call->db)};
  call_defer(call, arena_clear, arena);
  call_defer(call, json_reader_free, &importer->json);
  call_defer(call, progress_end, &importer->progress);
  if (options[FORMAT].text) importer->only = format_named(call, options[FORMAT].text);

  bool is_blob = sqlite3_value_type(args->values[0]) == SQLITE_BLOB;
  if (options[NAME].text && !is_blob) {
    call_error(call, "option \"name\" is for a BLOB; leave it out");
  }
  /* A connection that may not write learns nothing of which paths exist. */
  schema_require(call, PIECE(imports));
  Input input = is_blob ? named_blob(arena, args->values[0], options[NAME].text)
                        : named_file(arena, args->values[0]);
  if (importer->cause)
    query_run(call, SQL(add_missing_actor), "kkk", importer->cause, "human", NULL);
  if (!call_ok(call)) return;
  if (input.file.kind == FILE_FOLDER) {
    import_folder(importer, arena, &input.file);
  } else {
    input_import(importer, &input);
  }
  batch_end(importer);

  const char *result = summary(call, &importer->counts);
  if (importer->counts.files > 0) event_record(call, "import", NULL, result);
  return_text(args, result);
}

void import_register(Call *call) {
  static const Function functions[] = {
      {"behalf_import", "path [, options]", 1, 2, import_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
