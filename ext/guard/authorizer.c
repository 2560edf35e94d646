#include "guard/authorizer.h"

typedef struct Listener {
  Connection *conn;
  Listen listen;
  void *state;
  struct Listener *outer;
} Listener;

static int authorize(void *connection, int action, const char *first, const char *second,
                     const char *schema, const char *context) {
  const Listener *listener = ((Connection *)connection)->listener;
  if (!listener) return SQLITE_OK;
  return listener->listen(listener->state, &(Access){action, first, second, schema, context, NULL});
}

static void stop_listening(void *resource) {
  Listener *listener = resource;
  listener->conn->listener = listener->outer;
}

void authorizer_listen(Call *call, Listen listen, void *state) {
  Listener *listener = call_alloc(call, sizeof *listener);
  if (!listener) return;
  *listener = (Listener){call->conn, listen, state, call->conn->listener};
  call->conn->listener = listener;
  call_defer(call, stop_listening, listener);
}

static int note_being_asked(void *asked, const Access *access) {
  (void)access;
  *(bool *)asked = true;
  return SQLITE_OK;
}

/* The host may have set its own since the last call. Only compiling something can show that. */
void authorizer_take(Call *call) {
  Cleanup *mark = call->cleanups;
  bool asked = false;
  authorizer_listen(call, note_being_asked, &asked);
  sqlite3_stmt *trial = NULL;
  if (call_ok(call)) sqlite3_prepare_v2(call->db, "SELECT 0", -1, &trial, NULL);
  sqlite3_finalize(trial);
  call_unwind(call, mark);
  if (!asked && call_ok(call))
    call_check(call, sqlite3_set_authorizer(call->db, authorize, call->conn));
}

bool is_named_as_ours(const char *name) {
  return name && sqlite3_strnicmp(name, "behalf_", sizeof "behalf_" - 1) == 0;
}
