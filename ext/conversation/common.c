#include "conversation/conversation.h"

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

/* SQLite gives every RAISE one result code, so only the message says which check refused the write.
 * It is compared with the template from which the trigger was made. */
void explain_stale_tip(Call *call, const char *session, const char *after) {
  int rc = call->rc;
  if ((rc & 0xff) != SQLITE_CONSTRAINT) return;
  const char *error = call_take_error(call);
  if (strcmp(error, template_render(call, SQL(stale_tip_message), NULL)) == 0) {
    error = call_printf(
        call,
        "\"after\" is stale: it is %!.300Q, and the tip of session \"%s\" is %Q; read it again",
        after, session, query_text(call, SQL(tip), "t", session));
  }
  call_fail(call, rc, "%s", error);
}
