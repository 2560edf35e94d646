#include "conversation/conversation.h"

#include <string.h>

#include "base/query.h"
#include "base/uuid.h"
#include "schema/install.h"
#include "scope/directory.h"

static const char *require_found(Call *call, bool installed, Sql lookup, const char *what,
                                 const char *id) {
  const char *found = installed ? query_text(call, lookup, "t", id) : NULL;
  if (found) return found;
  if (installed && strcmp(what, "session") == 0 &&
      query_int(call, SQL(session_was_deleted), "t", id)) {
    call_error(call, "session \"%s\" was deleted, with its messages; start a new one", id);
  }
  call_error(call, "%s \"%!.300s\" does not exist; record it with behalf_%s()", what, id, what);
  return "";
}

void begin_write_in_session(Call *call, const char *session) {
  directory_locate(call, SQL(find_session), session);
  require_found(call, schema_begin_write_if_present(call), SQL(find_session), "session", session);
}

const char *begin_write_in_turn(Call *call, const char *turn) {
  directory_locate(call, SQL(find_turn), turn);
  return require_found(call, schema_begin_write_if_present(call), SQL(find_turn), "turn", turn);
}

void require_session(Call *call, const char *session) {
  require_found(call, true, SQL(find_session), "session", session);
}

const char *begin_read(Call *call, Sql lookup, const char *what, const char *id) {
  directory_locate(call, lookup, id);
  return require_found(call, schema_present(call), lookup, what, id);
}

const char *id_or_new(Call *call, const Option *id) {
  return id->text ? id->text : uuid_mint(call);
}

/* Whether `write`, which was refused with `error`, fares otherwise when it names no tip. Whatever
 * it then writes goes with the call's savepoint, for the call fails either way. */
static bool tip_was_the_cause(Call *call, sqlite3_stmt *write, int after_index, const char *error) {
  if (sqlite3_get_autocommit(call->db)) return false; /* the refusal took the savepoint with it */
  sqlite3_reset(write);
  call_check(call, sqlite3_bind_text(write, after_index, "", 0, SQLITE_STATIC));
  query_row(call, write);
  return (call->rc & 0xff) == SQLITE_CONSTRAINT ? strcmp(call_take_error(call), error) != 0 : true;
}

void write_after_tip(Call *call, sqlite3_stmt *write, int after_index, const char *session,
                     const char *after) {
  if (!call_ok(call)) return;
  query_row(call, write);
  int rc = call->rc;
  if ((rc & 0xff) != SQLITE_CONSTRAINT || (after && !*after)) return;
  const char *error = call_take_error(call), *tip = query_text(call, SQL(tip), "t", session);
  bool stale = tip && after ? strcmp(tip, after) != 0 : tip != after;
  if (stale && tip_was_the_cause(call, write, after_index, error)) {
    if (call->rc == SQLITE_ERROR) call_forgive(call); /* a later fault, such as malformed JSON */
    error = call_printf(
        call,
        "\"after\" is stale: it is %!.300Q, and the tip of session \"%s\" is %Q; read it again",
        after, session, tip);
  }
  call_fail(call, rc, "%s", error);
}
