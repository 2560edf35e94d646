/* Fuzzes what parses transcripts, with nothing stored, which is a thousand times as fast as a whole
 * import. It is linked with the extension's objects. Whatever a reader calls JSON must be JSON to
 * SQLite too, and each message must follow an earlier one. */
#define SQLITE_CORE /* this file calls SQLite directly */
#include <stdint.h>

#include "import/formats/format.h"
#include "import/input/input.h"

#undef COUNT
#include "target.h"

int sqlite3_behalf_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

static sqlite3 *db;
static sqlite3_stmt *is_json;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  sqlite3_auto_extension((void (*)(void))sqlite3_behalf_init);
  db = host_open_plain(":memory:");
  host_exec(db, "SELECT behalf_init()");
  is_json = host_prepare(db, "SELECT json_valid(?)");
  return 0;
}

static void require_json(Text text) {
  sqlite3_bind_text(is_json, 1, text.start, (int)text.length, SQLITE_STATIC);
  if (sqlite3_step(is_json) != SQLITE_ROW || !sqlite3_column_int(is_json, 0)) {
    die("this is no JSON: %.*s", (int)text.length, text.start);
  }
  sqlite3_reset(is_json);
}

static void inspect(Transcript *transcript) {
  for (Session *session = transcript->sessions; session; session = session->next) {
    if (!session->id || !*session->id) die("a session has no id");
    for (Message *message = session->messages; message; message = message->next) {
      if (!message->claim.id || !*message->claim.id) die("a message has no id");
      if (message->position) die("message %s is listed twice", message->claim.id);
      if (message->after && !message->after->position) {
        die("message %s follows a later one", message->claim.id);
      }
      message->position = 1;
      if (message->content.is_json) require_json(message->content.text);
    }
  }
  arena_clear(&transcript->arena);
  transcript->sessions = NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Connection conn = {.db = db};
  Call call = call_start(&conn);
  Transcript transcript = {.arena.call = &call, .stem = size % 2 ? "cc" : NULL};
  const Format *format = NULL;
  void *state = NULL;

  Source source = {&call, .bytes = {(const char *)data, size}};
  for (source_open(&source); source_next(&source);) {
    const Json *record = source.record;
    if (!record) continue;
    for (int i = 0; !format && format_at(i); i++) {
      if (!format_at(i)->recognizes(record)) continue;
      format = format_at(i);
      if (format->named_parent) format->named_parent(&transcript.arena, record);
      state = call_alloc(&call, format->state_size);
    }
    if (!format) continue;
    format->read(&transcript, state, record);
    if (!format->finish) inspect(&transcript);
  }
  if (format && format->finish) format->finish(&transcript, state);
  if (!call_ok(&call)) die("%s", call.error);
  inspect(&transcript);
  call_finish(&call);
  if (transcript.notices) host_exec(db, "DELETE FROM behalf_skipped");
  return 0;
}
