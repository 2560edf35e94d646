#include "import/import.h"

#include <errno.h>

#include "import/importer.h"
#include "schema/install.h"
#include "scope/events.h"

static void import_or_put_off(void *context, const FileInfo *file) {
  Importer *importer = context;
  Input input = {*file, .name = file->path};
  if (input_import(importer, &input)) return;
  input.name = input.file.path = arena_copy(&importer->arena, text_of(file->path)).start;
  Input *kept = arena_clone(&importer->arena, &input, sizeof input);
  APPEND(importer->waiting, importer->last_waiting, kept);
}

/* Importing a parent before its forks is less work, and shows more surely what a fork has copied.
 * Each round imports at least one generation. After a round without progress, no file may wait. */
static void import_files(Importer *importer, const char *folder) {
  enum { MOST_ROUNDS = 8 };
  importer->may_wait = true;
  folder_walk(importer->call, folder, import_or_put_off, importer);
  for (int round = 1; importer->waiting && call_ok(importer->call); round++) {
    sqlite3_int64 files = importer->seen.files;
    const Input *input = importer->waiting;
    for (importer->waiting = NULL; input; input = input->next)
      import_or_put_off(importer, &input->file);
    importer->may_wait = importer->seen.files > files && round + 1 < MOST_ROUNDS;
  }
  batch_end(importer);
}

static void import_folder(Importer *importer, const char *folder) {
  import_files(importer, folder);
  struct Seen first = importer->seen;
  if (importer->reads_twice) import_files(importer, folder);
  importer->seen = first;
  query_run(importer->call, SQL(clear_skipped), "k", folder);
  if (importer->saw_transcript) return;
  importer->seen.notices += query_run(importer->call, SQL(note_skipped), "kbk", folder, 0,
                                      "is a folder with no transcript");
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
  if (file.error && (*path == '{' || *path == '['))
    call_error(call, "the path looks like a file's text; pass that as a BLOB");
  if (file.error == ENOENT || file.error == ENOTDIR) {
    call_error(call, "\"%!.1000s\" does not exist; give a transcript or a folder, such as %s",
               file.path, "~/.claude/projects");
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

/* Ids are random, so inserts touch pages all over their indexes. Keep those pages in memory. */
static void enlarge_cache(Call *call) {
  enum { CACHE_KIB = 32 * 1024 };
  int was = pragma_number(call, "cache_size"); /* in KiB if it is negative, and else in pages */
  if (was < -CACHE_KIB || was > CACHE_KIB / 4) return;
  pragma_override(call, "cache_size", call_printf(call, "%d", -CACHE_KIB),
                  call_printf(call, "%d", was));
}

static const Format *format_named(Call *call, const char *name) {
  for (int i = 0; name && format_at(i); i++) {
    if (same_id(name, format_at(i)->name)) return format_at(i);
  }
  if (name) call_error(call, "format \"%!.80s\" is unknown; give %s", name, FORMAT_NAMES);
  return NULL;
}

static void accept_cause(Importer *importer) {
  query_run(importer->call, SQL(add_missing_actor), "kkk", importer->cause, "human", NULL);
  Names paths = query_names(importer->call, SQL(paths_without_cause), "");
  for (const Name *path = paths.first; path; path = path->next)
    map_put(&importer->arena, &importer->causeless, path->text, importer);
}

static void import_function(Call *call, const Args *args) {
  enum { CAUSE, FORMAT, NAME, SCHEMA };
  Option options[] = {{.key = "cause"}, {.key = "format"}, {.key = "name"}, {.key = "schema"}};
  options_read(call, arg_value(args, 1), options, COUNT(options));
  options_use_schema(call, &options[SCHEMA]);
  Importer *importer = call_alloc(call, sizeof *importer);
  if (!call_ok(call)) return;
  *importer = (Importer){call, .arena.call = call, .cause = options[CAUSE].text,
                         .commits = sqlite3_get_autocommit(call->db)};
  importer->only = format_named(call, options[FORMAT].text);
  call_defer(call, arena_clear, &importer->arena);
  bool is_blob = sqlite3_value_type(args->values[0]) == SQLITE_BLOB;
  if (options[NAME].text && !is_blob)
    call_error(call, "option \"name\" is for a BLOB; leave it out");

  /* A connection that may not write learns nothing of which paths exist. */
  schema_require(call, PIECE(imports));
  Input input = is_blob ? named_blob(&importer->arena, args->values[0], options[NAME].text)
                        : named_file(&importer->arena, args->values[0]);
  if (importer->cause) accept_cause(importer);
  enlarge_cache(call);
  progress_start(importer);
  if (!call_ok(call)) return;
  if (input.file.kind == FILE_FOLDER) import_folder(importer, input.file.path);
  if (input.file.kind != FILE_FOLDER) input_import(importer, &input);
  batch_end(importer);

  const struct Seen *seen = &importer->seen;
  const char *summary =
      query_text(call, SQL(import_summary), "iiiiiiiii", seen->files, seen->unchanged_files,
                 seen->skipped_files, importer->sessions, importer->turns, importer->messages,
                 importer->responses, seen->skipped_lines, seen->notices);
  if (seen->files > 0) event_record(call, "import", NULL, summary);
  return_text(args, summary);
}

void import_register(Call *call) {
  static const Function functions[] = {
      {"behalf_import", "path [, options]", 1, 2, import_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
