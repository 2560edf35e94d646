#include "capture/target.h"

#include "schema/install.h"

static Sql lookup_for(Call *call, const Target *target) {
  static const struct {
    const char *kind;
    Sql lookup;
  } kinds[] = {{"change", SQL(knows_change)},
               {"turn", SQL(knows_turn)},
               {"session", SQL(knows_session)},
               {"undo", SQL(knows_undo)}};
  bool is_turn = strcmp(target->kind, "turn") == 0;
  if (target->session && !is_turn) {
    call_error(call, "a session is named only for a turn; leave it out");
  }
  if (target->session) return SQL(knows_turn_in_session);
  for (size_t i = 0; i < COUNT(kinds); i++) {
    if (strcmp(target->kind, kinds[i].kind) == 0) return kinds[i].lookup;
  }
  call_error(call, "kind \"%!.80s\" is unknown; give %schange, turn, session or undo", target->kind,
             target->other_kinds ? target->other_kinds : "");
  return NULL;
}

/* Our turns' ids are unique in the file. An app's own may repeat from session to session. */
static void find_session(Call *call, Target *target) {
  const char *owner = query_text(call, SQL(find_turn), "t", target->id);
  target->sessionless = !target->session || (owner && strcmp(owner, target->session) == 0);
  if (target->session) return;
  target->session = owner;
  if (owner) return;

  const Name *found = query_names(call, SQL(sessions_with_turn), "t", target->id).first;
  if (found && found->next) {
    call_error(
        call, "turn \"%s\" occurs in several sessions, such as \"%s\" and \"%s\"; name its session",
        target->id, found->text, found->next->text);
  }
  if (found) target->session = found->text;
}

void target_locate(Call *call, Target *target) {
  Sql lookup = lookup_for(call, target);
  const Name *database = database_names(call).first;
  for (; database; database = database->next) {
    if (target->schema && sqlite3_stricmp(target->schema, database->text) != 0) continue;
    Cleanup *mark = call->cleanups;
    call->schema = database->text;
    bool known = schema_present(call) &&
                 query_int(call, lookup, target->session ? "tt" : "t", target->id, target->session);
    call_unwind(call, mark);
    if (known) break;
  }
  if (!database) {
    call_error(call, "%s \"%!.300s\" is unknown%s; check its id", target->kind, target->id,
               target->session ? " in that session" : "");
  }
  if (strcmp(target->kind, "turn") == 0) find_session(call, target);
}

sqlite3_stmt *target_query(Call *call, const Target *target, Sql name) {
  return query(call, name, "tttb", target->kind, target->id, target->session, target->sessionless);
}

void target_require_unpruned(Call *call, const Target *target, Sql reach) {
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *pruned =
      query_int(call, SQL(read_horizon), "") ? target_query(call, target, reach) : NULL;
  if (pruned && query_row(call, pruned)) {
    call_error(
        call,
        "%s \"%s\" reaches back into history that is pruned, up to seq %lld; choose a later one",
        target->kind, target->id, sqlite3_column_int64(pruned, 0));
  }
  call_unwind(call, mark);
}

void target_choose_log(Call *call, const Target *target) {
  if (target->schema || (strcmp(target->kind, "turn") != 0 && strcmp(target->kind, "session") != 0))
    return;
  const char *located = call->schema, *chosen = NULL;
  for (const Name *database = database_names(call).first; database; database = database->next) {
    Cleanup *mark = call->cleanups;
    call->schema = database->text;
    bool has_changes =
        schema_present(call) && query_row(call, target_query(call, target, SQL(target_entries)));
    call_unwind(call, mark);
    if (has_changes && chosen) {
      call_error(call,
                 "%s \"%s\" changed both \"%s\" and \"%s\"; call behalf_undo() for each, with the "
                 "option \"schema\"",
                 target->kind, target->id, chosen, database->text);
    }
    if (has_changes) chosen = database->text;
  }
  call->schema = chosen ? chosen : located;
}
