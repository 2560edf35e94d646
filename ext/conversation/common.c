#include "conversation/common.h"

#include <string.h>

#include "base/query.h"
#include "base/uuid.h"
#include "schema/install.h"
#include "scope/directory.h"

static const char *require(Call *call, bool installed, Sql lookup, const char *what,
                           const char *id) {
  const char *found = installed ? query_text(call, lookup, "t", id) : NULL;
  if (found) return found;
  if (installed && strcmp(what, "session") == 0 &&
      query_int(call, SQL(session_was_deleted), "t", id)) {
    call_fail(call, SQLITE_ERROR, "session \"%s\" was deleted, with its messages; start a new one",
              id);
  }
  call_fail(call, SQLITE_ERROR, "%s \"%!.300s\" does not exist; record it with behalf_%s()", what,
            id, what);
  return "";
}

void begin_write_in_session(Call *call, const char *session) {
  directory_locate(call, SQL(find_session), session);
  require(call, schema_begin_write_if_present(call), SQL(find_session), "session", session);
}

const char *begin_write_in_turn(Call *call, const char *turn) {
  directory_locate(call, SQL(find_turn), turn);
  return require(call, schema_begin_write_if_present(call), SQL(find_turn), "turn", turn);
}

void require_session(Call *call, const char *session) {
  require(call, true, SQL(find_session), "session", session);
}

const char *begin_read(Call *call, Sql lookup, const char *what, const char *id) {
  directory_locate(call, lookup, id);
  return require(call, schema_present(call), lookup, what, id);
}

const char *id_or_new(Call *call, const Option *id) {
  return id->text ? id->text : uuid_mint(call);
}

bool take_malformed_json(Call *call) {
  if (!call->error || strcmp(call->error, "malformed JSON") != 0) return false;
  call_forgive(call);
  return true;
}

void explain_stale_tip(Call *call, const char *session, const char *after) {
  static const char refusal[] = "behalf: \"after\" is stale";
  if (!call->error || strncmp(call->error, refusal, strlen(refusal)) != 0) return;
  int rc = call->rc;
  call_forgive(call);
  const char *tip = query_text(call, SQL(tip), "t", session);
  call_fail(call, rc,
            "\"after\" is stale: it is %!.300Q, and the tip of session \"%s\" is %Q; read it again",
            after, session, tip);
}
