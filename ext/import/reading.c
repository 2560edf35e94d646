#include "import/importer.h"

#include <errno.h>

#include "import/input/source.h"

/* If no record within these limits shows a format, the file is not a transcript. */
enum { MOST_RECORDS_TRIED = 1000, MOST_BYTES_TRIED = 2 * SOURCE_MAX_RECORD };

/* A record that was skipped before the file's format was known. */
typedef struct EarlyFault {
  sqlite3_int64 line;
  const char *reason;
  bool matters;
  struct EarlyFault *next;
} EarlyFault;

typedef struct Reading {
  Importer *importer;
  Call *call;
  const Input *input;
  Source *source;
  sqlite3_int64 offset, records;
  Transcript transcript;
  void *state;

  RawRecord raw;
  const Json *record; /* NULL if it has a fault */
  const char *fault;
} Reading;

static void skip_line(Importer *importer, sqlite3_int64 line, const char *reason) {
  query_run(importer->call, SQL(note_skipped), "kik", importer->path, line, reason);
  importer->counts.skipped_lines += line > 0;
}

/* Whether the input ends mid-record. A cut inside a character shows as a UTF-8 fault. */
static bool is_cut_short(const RawRecord *raw, const char *fault) {
  return raw->unfinished && (!fault || (unsigned char)raw->text[raw->length - 1] >= 0x80);
}

static bool next_record(Reading *reading) {
  Importer *importer = reading->importer;
  RawRecord *raw = &reading->raw;
  if (!source_next(reading->source, raw)) return false;
  sqlite3_int64 offset = source_offset(reading->source);
  progress_advance(&importer->progress, offset - reading->offset, importer->counts.files);
  reading->offset = offset;

  const Json *value = raw->text ? json_read(&importer->json, raw->text, raw->length) : NULL;
  reading->record = json_is_object(value) ? value : NULL;
  reading->records += reading->record != NULL;
  reading->fault = !raw->text ? "is longer than 128 MiB"
                   : value    ? "is not a JSON object"
                   : is_cut_short(raw, importer->json.fault)
                       ? "is cut short; import the file again once it is complete"
                   : importer->json.fault ? importer->json.fault
                                          : "is not valid JSON";
  return call_ok(reading->call);
}

/* Reads up to the first record that shows the format. Returns the records skipped on the way. */
static const EarlyFault *find_format(Reading *reading) {
  Importer *importer = reading->importer;
  EarlyFault *first = NULL, **link = &first;
  for (int tried = 0;
       tried < MOST_RECORDS_TRIED && reading->offset < MOST_BYTES_TRIED && next_record(reading);
       tried++) {
    const Json *record = reading->record;
    bool is_foreign = record_is_foreign(record);
    if (record && !is_foreign) importer->format = format_recognize(record, importer->only);
    if (importer->format || !(*link = call_alloc(reading->call, sizeof **link))) break;
    **link = (EarlyFault){reading->raw.line,
                          is_foreign ? "is from another program"
                          : record   ? "is of no known kind"
                                     : reading->fault,
                          !record || record_matters(record), NULL};
    if (is_foreign) break;
    link = &(*link)->next;
  }
  return first;
}

static void store_transcript(Reading *reading, sqlite3_int64 line) {
  Transcript *transcript = &reading->transcript;
  transcript->line = line;
  for (Session *session = transcript->sessions; session && call_ok(reading->call);
       session = session->next) {
    if (store_session(reading->importer, transcript, session)) continue;
    skip_line(
        reading->importer, line,
        arena_printf(&transcript->arena, "has session \"%s\", which was deleted", session->id));
  }
  for (const Notice *notice = transcript->notices; notice; notice = notice->next) {
    query_run(reading->call, SQL(note_skipped), "kik", reading->importer->path, notice->line,
              notice->text);
    reading->importer->counts.notices++;
  }
  arena_clear(&transcript->arena);
  transcript->sessions = NULL;
  transcript->notices = NULL;
}

static void read_records(Reading *reading) {
  const Format *format = reading->importer->format;
  if (reading->importer->registered != format) {
    query_run(reading->call, SQL(add_missing_actor), "kkk", format->name, "agent", format->agent);
    reading->importer->registered = format;
  }
  reading->state = call_alloc(reading->call, format->state_size);
  if (!reading->state) return;
  sqlite3_uint64 opening = format->finish ? hash_text(0, json_source(reading->record)) : 0;
  do {
    reading->transcript.line = reading->raw.line;
    const char *fault = reading->record
                            ? format->read(&reading->transcript, reading->state, reading->record)
                            : reading->fault;
    if (fault) skip_line(reading->importer, reading->raw.line, fault);
    if (!format->finish) store_transcript(reading, reading->raw.line);
  } while (next_record(reading));
  if (!format->finish || !call_ok(reading->call)) return;
  format->finish(&reading->transcript, reading->state);
  for (Session *session = reading->transcript.sessions; session; session = session->next) {
    session->version = (FileVersion){(sqlite3_int64)opening, reading->records};
  }
  store_transcript(reading, 0);
}

/* Closing a file drops every POSIX lock that the process holds on it. So we must never open a
 * database, which this connection or another may have locked. */
static bool is_database(Call *call, const char *path) {
  static const char *const patterns[] = {"%.db",  "%.db3", "%.sqlite", "%.sqlite3",
                                         "%-wal", "%-shm", "%-journal"};
  for (size_t i = 0; i < COUNT(patterns); i++) {
    if (sqlite3_strlike(patterns[i], path, 0) == 0) return true;
  }
  for (const Name *name = database_names(call).first; name; name = name->next) {
    const char *open = sqlite3_db_filename(call->db, name->text);
    if (open && strcmp(open, path) == 0) return true;
  }
  return false;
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
  const Input *input = reading->input;
  const char *refusal = why_unopened(reading->call, input);
  if (refusal) return refusal;
  FILE *file = input->blob.start ? NULL : file_open(&reading->transcript.arena, input->file.path);
  if (!file && !input->blob.start) return why_unreadable(reading->call, errno);
  reading->source = source_open(reading->call, file, input->blob);
  return reading->source ? source_compression(reading->source) : "";
}

static const char *why_unknown(Reading *reading, const EarlyFault *faults) {
  Call *call = reading->call;
  const Format *only = reading->importer->only;
  if (!reading->input->is_named) return "is not a transcript";
  return call_printf(call,
                     "is not a transcript, for line %lld %s; give a file from %s, or a folder",
                     faults->line, faults->reason, only ? only->name : format_names(call));
}

static const char *stem_of(Call *call, const char *name) {
  if (!name) return NULL;
  for (const char *at = name; *at; at++) {
    if (*at == '/' || *at == *PATH_SEPARATOR) name = at + 1;
  }
  const char *dot = strrchr(name, '.');
  const char *stem = call_printf(
      call, "%.*s", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
  Arena arena = {.call = call};
  stem = call_printf(call, "%s", id_from(&arena, text_of(stem)));
  arena_clear(&arena);
  return stem;
}

static bool waits_for_parent(Reading *reading) {
  const Format *format = reading->importer->format;
  if (!reading->input->may_wait || !format || !format->named_parent) return false;
  const char *parent = format->named_parent(&reading->transcript.arena, reading->record);
  return parent && !query_int(reading->call, SQL(session_was_read), "k", parent);
}

static const char *name_of(const Format *format) {
  return format ? format->name : NULL;
}

static bool read_input(Reading *reading) {
  Importer *importer = reading->importer;
  Call *call = reading->call;
  const Input *input = reading->input;
  const char *refusal = open_source(reading);
  const EarlyFault *faults = refusal ? NULL : find_format(reading);
  if (waits_for_parent(reading)) return false;

  query_run(call, SQL(clear_skipped), "k", importer->path);
  if (importer->format) {
    for (; faults; faults = faults->next) {
      if (faults->matters) skip_line(importer, faults->line, faults->reason);
    }
    read_records(reading);
    importer->counts.files++;
    importer->saw_transcript = true;
  }
  int error = reading->source ? source_error(reading->source) : 0;
  if (error || !importer->format) {
    if (faults) refusal = why_unknown(reading, faults);
    if (error) refusal = why_unreadable(call, error);
    if (refusal && input->is_named) {
      call_error(call, "%s %s",
                 input->blob.start ? "the BLOB" : call_printf(call, "\"%s\"", importer->path),
                 refusal);
    }
    skip_line(importer, 0, refusal ? refusal : "is empty");
    importer->counts.skipped_files++;
  }
  query_run(call, SQL(note_file), "kkkii", importer->path, name_of(importer->format),
            name_of(importer->only), reading->source && !error ? input->file.size : -1,
            input->file.modified_ns);
  return true;
}

/* Whether the file has a session that this call could give its cause to. */
static bool awaits_cause(Importer *importer, const char *path) {
  if (importer->cause && !importer->knows_causeless) {
    Names paths = query_names(importer->call, SQL(paths_without_cause), "");
    for (const Name *name = paths.first; name; name = name->next) {
      map_put(importer->arena, &importer->causeless,
              arena_copy(importer->arena, text_of(name->text)).start, importer);
    }
    importer->knows_causeless = true;
  }
  return map_get(&importer->causeless, path);
}

static bool file_is_unchanged(Importer *importer, const Input *input) {
  Call *call = importer->call;
  const FileInfo *file = &input->file;
  Cleanup *mark = call->cleanups;
  enum { IS_SAME, WAS_UNOPENED, WAS_TRANSCRIPT, IS_OUTDATED };
  sqlite3_stmt *row = query(call, SQL(known_file), "kkiib", file->path, name_of(importer->only),
                            file->size, file->modified_ns, input->blob.start != NULL);
  bool known = query_row(call, row);
  importer->is_outdated = known && sqlite3_column_int(row, IS_OUTDATED);
  bool unchanged =
      known && (!input->is_named || file->size == 0 || sqlite3_column_int(row, WAS_TRANSCRIPT)) &&
      (sqlite3_column_int(row, WAS_UNOPENED) ? why_unopened(call, input) != NULL
                                             : sqlite3_column_int(row, IS_SAME)) &&
      !awaits_cause(importer, file->path);
  importer->saw_transcript |= unchanged && sqlite3_column_int(row, WAS_TRANSCRIPT);
  call_unwind(call, mark);
  importer->counts.unchanged_files += unchanged;
  return unchanged;
}

bool input_import(Importer *importer, const Input *input) {
  Call *call = importer->call;
  if (file_is_unchanged(importer, input)) return true;
  batch_join(importer);

  Cleanup *mark = call->cleanups;
  Reading reading = {
      importer, call, input,
      .transcript = {.arena.call = call, .name = input->name, .stem = stem_of(call, input->name)}};
  importer->path = input->file.path;
  importer->format = NULL;
  bool done = !call_defer(call, arena_clear, &reading.transcript.arena) || read_input(&reading);
  call_unwind(call, mark);
  batch_yield(importer);
  return done;
}
