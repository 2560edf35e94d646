#include "base/call.h"

#include <stdarg.h>
#include <string.h>

/* One with no `release` is followed by the memory that call_alloc() gave out. */
struct Cleanup {
  void (*release)(void *);
  void *resource;
  Cleanup *older;
  sqlite3_int64 memory[];
};

Call call_start(Connection *conn) {
  conn->pieces_of_main = 0;
  return (Call){.db = conn->db, .conn = conn, .schema = "main"};
}

void call_finish(Call *call) {
  call_unwind(call, NULL);
  call->conn->pieces_of_main = 0;
  sqlite3_free(call->spare);
  call->spare = NULL;
  call_forgive(call);
}

void call_fail(Call *call, int rc, const char *format, ...) {
  if (!call_ok(call)) return;
  va_list args;
  va_start(args, format);
  call->error = sqlite3_vmprintf(format, args);
  va_end(args);
  call->rc = call->error ? rc : SQLITE_NOMEM;
}

void call_out_of_memory(Call *call) {
  call_fail(call, SQLITE_NOMEM, "out of memory");
}

/* What a user can do about an error that SQLite reports, as the end of a sentence. */
static const char *remedy_for(int rc) {
  switch (rc & 0xff) {
    case SQLITE_BUSY:
      return "; try again when the other connection is done, or set PRAGMA busy_timeout";
    case SQLITE_READONLY:
      return "; open the database for writing";
    case SQLITE_AUTH:
      return "; the connection's authorizer must allow the statements that this call runs";
    default:
      return "";
  }
}

bool call_check(Call *call, int rc) {
  if (rc != SQLITE_OK && rc != SQLITE_ROW && rc != SQLITE_DONE) {
    call_fail(call, rc, "%s%s", sqlite3_errmsg(call->db), remedy_for(rc));
  }
  return call_ok(call);
}

void call_forgive(Call *call) {
  sqlite3_free(call->error);
  call->error = NULL;
  call->rc = SQLITE_OK;
}

bool call_defer(Call *call, void (*release)(void *), void *resource) {
  if (!call->spare && call_ok(call)) call->spare = sqlite3_malloc(sizeof(Cleanup));
  Cleanup *cleanup = call_ok(call) ? call->spare : NULL;
  if (!cleanup) {
    call_out_of_memory(call);
    release(resource);
    return false;
  }
  *cleanup = (Cleanup){release, resource, call->cleanups};
  call->cleanups = cleanup;
  call->spare = NULL;
  return true;
}

void call_unwind(Call *call, Cleanup *mark) {
  while (call->cleanups != mark) {
    Cleanup *cleanup = call->cleanups;
    call->cleanups = cleanup->older;
    if (cleanup->release) cleanup->release(cleanup->resource);
    if (cleanup->release && !call->spare) {
      call->spare = cleanup;
    } else {
      sqlite3_free(cleanup);
    }
  }
}

/* Gives the call memory that SQLite allocated, or failed to. */
static void *own_memory(Call *call, void *memory) {
  if (!memory) call_out_of_memory(call);
  return call_defer(call, sqlite3_free, memory) ? memory : NULL;
}

const char *call_take_error(Call *call) {
  char *error = call->error;
  call->error = NULL;
  call_forgive(call);
  return own_memory(call, error) ? error : "";
}

void *call_alloc(Call *call, size_t size) {
  Cleanup *cleanup = call_ok(call) ? zalloc(sizeof(Cleanup) + size) : NULL;
  if (!cleanup) {
    call_out_of_memory(call);
    return NULL;
  }
  cleanup->older = call->cleanups;
  call->cleanups = cleanup;
  return cleanup->memory;
}

const char *call_copy(Call *call, const char *text, size_t length) {
  char *copy = call_alloc(call, length + 1);
  return copy ? memcpy(copy, text, length) : "";
}

void *call_grow(Call *call, void *items, int count, size_t size) {
  enum { FIRST_ROOM = 8 };
  bool full = count == 0 || (count >= FIRST_ROOM && (count & (count - 1)) == 0);
  if (!full) return items;
  void *larger = call_alloc(call, (size_t)(count ? 2 * count : FIRST_ROOM) * size);
  if (larger && count) memcpy(larger, items, (size_t)count * size);
  return larger;
}

const char *call_printf(Call *call, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *text = own_memory(call, sqlite3_vmprintf(format, args));
  va_end(args);
  return text ? text : "";
}

const char *call_take(Call *call, sqlite3_str *builder) {
  int rc = sqlite3_str_errcode(builder);
  char *text = sqlite3_str_finish(builder);
  if (rc != SQLITE_OK) call_fail(call, rc, "%s", sqlite3_errstr(rc));
  return text && own_memory(call, text) ? text : "";
}

static void free_value(void *value) {
  sqlite3_value_free(value);
}

sqlite3_value *call_own_value(Call *call, sqlite3_value *copy) {
  if (!copy) call_out_of_memory(call);
  return call_defer(call, free_value, copy) ? copy : NULL;
}

sqlite3_value *call_copy_value(Call *call, const sqlite3_value *value) {
  return call_own_value(call, sqlite3_value_dup(value));
}
