#include "import/importer.h"

static void relink_session(Importer *importer, const char *session) {
  static const Sql steps[] = {SQL(unlink_messages),      SQL(unlink_tip),
                              SQL(unlink_turns),         SQL(messages_leave_turns),
                              SQL(requests_leave_turns), SQL(spawns_leave_turns),
                              SQL(turns_leave_parents)};
  Call *call = importer->call;
  if (query_int(call, SQL(session_is_movable), "t", session)) {
    for (size_t i = 0; i < COUNT(steps); i++) query_run(call, steps[i], "t", session);
    importer->counts.turns -= query_run(call, SQL(drop_emptied_turns), "t", session);
    query_run(call, SQL(renumber_turns), "t", session);
    query_run(call, SQL(find_fork_point), "t", session);
  }
  query_run(call, SQL(settle_earlier_turns), "t", session);
  query_run(call, SQL(rewind_head), "t", session);
  query_run(call, SQL(clear_inherited), "t", session);
  query_run(call, SQL(inherit), "ti", session, importer->clock);
}

/* Recomputes the positions of the sessions' messages. A message is always stored after the message
 * that it follows, so one pass in stored order is enough. */
static void reposition(Call *call, const char *sessions) {
  for (const Name *message = query_names(call, SQL(messages_of_sessions), "t", sessions).first;
       message; message = message->next) {
    query_run(call, SQL(reposition_message), "k", message->text);
  }
}

static void relink_former_owners(Importer *importer, const char *former_owners) {
  Call *call = importer->call;
  const char *all = query_text(call, SQL(with_inheritors), "t", former_owners);
  Names sessions = query_names(call, SQL(array_values), "t", all);
  for (const Name *session = sessions.first; session; session = session->next) {
    relink_session(importer, session->text);
  }
  reposition(call, all);
}

void relink_with_heirs(Importer *importer, const char *session) {
  Cleanup *mark = importer->call->cleanups;
  Names self = {0};
  names_add(importer->call, &self, session);
  relink_former_owners(importer, json_of_names(importer->call, self));
  call_unwind(importer->call, mark);
}

void relink(Importer *importer, const char *session, const Owner *owners, bool moved) {
  Call *call = importer->call;
  Cleanup *mark = call->cleanups;
  Names self = {0}, former_owners = {0};
  for (const Owner *owner = owners; owner; owner = owner->next) {
    if (owner->ownership == TAKEN) names_add(call, &former_owners, owner->session);
    moved |= owner->ownership == SHARED && owner->last;
  }
  relink_session(importer, session);
  names_add(call, &self, session);
  if (moved) reposition(call, json_of_names(call, self));
  if (former_owners.first) relink_former_owners(importer, json_of_names(call, former_owners));
  call_unwind(call, mark);
}
