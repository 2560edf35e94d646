#include "capture/target.h"

#include "schema/install.h"

static Sql lookup_for(Call *call, const Target *target) {
  static const struct {
    const char *kind;
    Sql lookup;
  } kinds[] = {{"call", SQL(count_calls)},
               {"change", SQL(knows_change)},
               {"turn", SQL(knows_turn)},
               {"session", SQL(knows_session)},
               {"undo", SQL(knows_undo)}};
  if (target->session && target_is(target, "turn")) return SQL(knows_turn_in_session);
  if (target->session && !target_is(target, "call")) {
    call_error(call, "a session is named only for a turn or a call; leave it out");
  }
  for (size_t i = 0; i < COUNT(kinds); i++) {
    if (target_is(target, kinds[i].kind)) return kinds[i].lookup;
  }
  call_error(call, "kind \"%!.80s\" is unknown; give %scall, change, turn, session or undo",
             target->kind, target->other_kinds ? target->other_kinds : "");
  return NULL;
}

/* Whether the call's database knows of the tool call. It is an error if it knows of several. */
static bool knows_one_call(Call *call, const Target *target) {
  sqlite3_int64 count =
      query_int(call, SQL(count_calls), "ttt", target->id, target->session, target->turn);
  if (count > 1) {
    call_error(call, "several calls have the id \"%s\"; %s", target->id,
               target->turn ? "choose the changes by \"since\" and \"until\" instead"
                            : "give a filter with its \"session\" and \"turn\"");
  }
  return count == 1;
}

static bool knows_target(Call *call, const Target *target, Sql lookup) {
  if (target_is(target, "call")) return knows_one_call(call, target);
  return query_int(call, lookup, target->session ? "tt" : "t", target->id, target->session);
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
    bool known = schema_present(call) && knows_target(call, target, lookup);
    call_unwind(call, mark);
    if (known) break;
  }
  if (!database) {
    call_error(call, "%s \"%!.300s\" is unknown%s; check its id", target->kind, target->id,
               target->turn      ? " in that turn"
               : target->session ? " in that session"
                                 : "");
  }
  if (target_is(target, "turn")) find_session(call, target);
}

sqlite3_stmt *target_query(Call *call, const Target *target, Sql name) {
  return query(call, name, "tttb", target->kind, target->id, target->session, target->sessionless);
}

sqlite3_stmt *target_ranges(Call *call, const Target *target) {
  if (!target_is(target, "call")) return target_query(call, target, SQL(ranges_of_target));
  knows_one_call(call, target); /* this may be another database than the one that located it */
  return query(call, SQL(ranges_of_call), "ttt", target->id, target->session, target->turn);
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

static bool has_changes_here(Call *call, const Target *target) {
  return query_row(call, target_is(target, "call")
                             ? target_ranges(call, target)
                             : target_query(call, target, SQL(target_entries)));
}

void target_choose_log(Call *call, const Target *target) {
  if (target->schema || target_is(target, "change") || target_is(target, "undo")) return;
  const char *located = call->schema, *chosen = NULL;
  for (const Name *database = database_names(call).first; database; database = database->next) {
    Cleanup *mark = call->cleanups;
    call->schema = database->text;
    bool has_changes = schema_present(call) && has_changes_here(call, target);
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
