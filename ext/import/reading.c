/* Reading one file or BLOB: finding its format, and handing each record to that format's reader. */
#include <errno.h>

#include "import/importer.h"

/* If no record within these limits shows a format, the file is not a transcript. */
enum { MOST_RECORDS_TRIED = 1000, MOST_BYTES_TRIED = 2 * SOURCE_MAX_RECORD };

typedef struct Reading {
  Importer *importer;
  Call *call;
  const Input *input;
  Source source;
  sqlite3_int64 offset, records;
  Transcript transcript;
} Reading;

static bool next_record(Reading *reading) {
  bool found = source_next(&reading->source);
  progress_advance(reading->importer, reading->source.offset - reading->offset);
  reading->offset = reading->source.offset;
  reading->records += found && reading->source.record;
  return found;
}

static void skip_line(Importer *importer, sqlite3_int64 line, const char *reason) {
  query_run(importer->call, SQL(note_skipped), "kik", importer->path, line, reason);
  importer->seen.skipped_lines += line > 0;
}

/* Reads up to the first record that shows the format. Returns why the input is no transcript, if no
 * record does. The lines that it skips are taken back if so, or if the input is put off. */
static const char *find_format(Reading *reading) {
  Importer *importer = reading->importer;
  const Source *source = &reading->source;
  const char *refusal = NULL;
  for (int tried = 0;
       tried < MOST_RECORDS_TRIED && reading->offset < MOST_BYTES_TRIED && next_record(reading);
       tried++) {
    bool is_foreign = record_is_foreign(source->record);
    for (int i = 0; source->record && !is_foreign && format_at(i); i++) {
      if (importer->only && importer->only != format_at(i)) continue;
      if (!format_at(i)->recognizes(source->record)) continue;
      importer->format = format_at(i);
      return NULL;
    }
    const char *fault = is_foreign       ? "is from another program"
                        : source->record ? "is of no known kind"
                                         : source->fault;
    if (!refusal) {
      refusal = call_printf(
          reading->call, "is not a transcript, for line %lld %s; give a file from %s, or a folder",
          source->line, fault, importer->only ? importer->only->name : FORMAT_NAMES);
    }
    if (is_foreign) break;
    if (!source->record || record_matters(source->record)) skip_line(importer, source->line, fault);
  }
  return refusal && !reading->input->is_named ? "is not a transcript" : refusal;
}

static void store_transcript(Reading *reading) {
  Transcript *transcript = &reading->transcript;
  for (Session *session = transcript->sessions; session && call_ok(reading->call);
       session = session->next) {
    if (store_session(reading->importer, transcript, session)) continue;
    skip_line(
        reading->importer, transcript->line,
        arena_printf(&transcript->arena, "has session \"%s\", which was deleted", session->id));
  }
  arena_clear(&transcript->arena);
  transcript->sessions = NULL;
}

static void read_records(Reading *reading) {
  const Format *format = reading->importer->format;
  const Source *source = &reading->source;
  Transcript *transcript = &reading->transcript;
  if (reading->importer->registered != format)
    query_run(reading->call, SQL(add_missing_actor), "kkk", format->name, "agent", format->agent);
  reading->importer->registered = format;
  void *state = call_alloc(reading->call, format->state_size);
  if (!state) return;
  sqlite3_uint64 opening = format->finish ? hash_text(0, json_source(source->record)) : 0;
  do {
    transcript->line = source->line;
    const char *fault =
        source->record ? format->read(transcript, state, source->record) : source->fault;
    if (fault) skip_line(reading->importer, source->line, fault);
    if (!format->finish) store_transcript(reading);
  } while (next_record(reading));
  if (!format->finish || !call_ok(reading->call)) return;
  transcript->line = 0;
  format->finish(transcript, state);
  for (Session *session = transcript->sessions; session; session = session->next)
    session->version = (FileVersion){(sqlite3_int64)opening, reading->records};
  store_transcript(reading);
}

/* Closing a file drops every POSIX lock that the process holds on it. So we must never open a
 * database, which this connection or another may have locked. */
static bool is_database(Call *call, const char *path) {
  for (const Name *name = database_names(call).first; name; name = name->next) {
    if (same_id(sqlite3_db_filename(call->db, name->text), path)) return true;
  }
  return query_int(call, SQL(has_database_name), "k", path);
}

static const char *why_unreadable(Call *call, int error) {
  return call_printf(call, "cannot be read: %s", strerror(error));
}

/* Returns why the file must not be opened, or NULL. */
static const char *why_unopened(Call *call, const Input *input) {
  if (input->blob.start) return NULL;
  if (input->file.error) return why_unreadable(call, input->file.error);
  if (input->file.kind == FILE_SPECIAL) return "is neither a file nor a folder";
  if (!is_database(call, input->file.path)) return NULL;
  return input->is_named ? "is a database; give a transcript, or a folder" : "is a database";
}

/* Returns why the input cannot be read, or NULL. */
static const char *open_source(Reading *reading) {
  Source *source = &reading->source;
  const char *refusal = why_unopened(reading->call, reading->input);
  if (refusal) return refusal;
  if (!source->bytes.start &&
      !(source->file = file_open(&reading->transcript.arena, reading->input->file.path)))
    return why_unreadable(reading->call, errno);
  source_open(source);
  return source->compression;
}

static const char *stem_of(Arena *arena, const char *name) {
  for (const char *at = name; *at; at++) {
    if (*at == '/' || *at == *PATH_SEPARATOR) name = at + 1;
  }
  const char *dot = strrchr(name, '.');
  Text stem = {name, dot && dot > name ? (size_t)(dot - name) : strlen(name)};
  return call_printf(arena->call, "%s", id_from(arena, arena_copy(arena, stem)));
}

static bool waits_for_parent(Reading *reading) {
  const Format *format = reading->importer->format;
  if (!reading->importer->may_wait || !format || !format->named_parent) return false;
  const char *parent = format->named_parent(&reading->transcript.arena, reading->source.record);
  return parent && !query_int(reading->call, SQL(session_was_read), "k", parent);
}

static bool read_input(Reading *reading) {
  Importer *importer = reading->importer;
  Call *call = reading->call;
  const Input *input = reading->input;
  const Source *source = &reading->source;
  if (input->name) reading->transcript.stem = stem_of(&reading->transcript.arena, input->name);
  query_run(call, SQL(clear_skipped), "k", importer->path);
  const char *refusal = open_source(reading);
  if (!refusal) refusal = find_format(reading);
  bool waits = waits_for_parent(reading);
  if (waits || !importer->format)
    importer->seen.skipped_lines -= query_run(call, SQL(clear_skipped), "k", importer->path);
  if (waits) return false;

  if (importer->format) {
    read_records(reading);
    importer->seen.files++;
    importer->seen.notices += reading->transcript.notices;
    importer->saw_transcript = true;
  }
  if (source->error) refusal = why_unreadable(call, source->error);
  if (refusal && input->blob.start) call_error(call, "the BLOB %s", refusal);
  if (refusal && input->is_named) call_error(call, "\"%s\" %s", importer->path, refusal);
  if (refusal || !importer->format) {
    skip_line(importer, 0, refusal ? refusal : "is empty");
    importer->seen.skipped_files++;
  }
  query_run(call, SQL(note_file), "kkkii", importer->path,
            importer->format ? importer->format->name : NULL,
            importer->only ? importer->only->name : NULL,
            source->buffer && !source->error ? input->file.size : -1, input->file.modified_ns);
  return true;
}

static bool file_is_unchanged(Importer *importer, const Input *input) {
  enum { IS_SAME, WAS_UNOPENED, WAS_TRANSCRIPT, IS_OUTDATED };
  Call *call = importer->call;
  const FileInfo *file = &input->file;
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *row = query(call, SQL(known_file), "kkiib", file->path,
                            importer->only ? importer->only->name : NULL, file->size,
                            file->modified_ns, input->blob.start != NULL);
  bool known = query_row(call, row);
  importer->is_outdated = known && sqlite3_column_int(row, IS_OUTDATED);
  bool unchanged =
      known && (!input->is_named || file->size == 0 || sqlite3_column_int(row, WAS_TRANSCRIPT)) &&
      (sqlite3_column_int(row, WAS_UNOPENED) ? why_unopened(call, input) != NULL
                                             : sqlite3_column_int(row, IS_SAME)) &&
      !map_get(&importer->causeless, file->path);
  importer->saw_transcript |= unchanged && sqlite3_column_int(row, WAS_TRANSCRIPT);
  importer->seen.unchanged_files += unchanged;
  call_unwind(call, mark);
  return unchanged;
}

bool input_import(Importer *importer, const Input *input) {
  Call *call = importer->call;
  if (file_is_unchanged(importer, input)) return true;
  batch_join(importer);
  Cleanup *mark = call->cleanups;
  Transcript transcript = {.arena.call = call, .path = input->file.path, .name = input->name};
  Reading reading = {importer, call, input, {call, .bytes = input->blob}, .transcript = transcript};
  importer->path = input->file.path;
  importer->format = NULL;
  bool done = !call_defer(call, arena_clear, &reading.transcript.arena) || read_input(&reading);
  call_unwind(call, mark);
  batch_yield(importer);
  return done;
}
