/* behalf_approve() and behalf_reject(). */
#include "guard/guard.h"

#include "capture/capture.h"
#include "guard/apply.h"
#include "guard/authorizer.h"
#include "guard/grant.h"
#include "rules/renames.h"
#include "schema/install.h"
#include "scope/events.h"
#include "scope/stack.h"

typedef struct Proposal {
  sqlite3_int64 id, after_seq, changes;
  const char *scope[SCOPE_FIELDS]; /* the proposer's */
  bool required;                   /* a grant asked for the approval, and not the proposer */
  const char *decider;
  sqlite3_int64 seq_before; /* the newest before its changes were applied */
} Proposal;

static const char *require_human(Call *call) {
  const char *actor = scopes_text(call, SCOPE_ACTOR);
  const char *kind = actor ? query_text(call, SQL(find_actor), "t", actor) : NULL;
  if (!kind || strcmp(kind, "human") != 0) {
    call_fail(call, SQLITE_AUTH, "only a human can decide a proposal, and %s",
              actor ? call_printf(call, "\"%s\" is not one", actor) : "there is no actor");
  }
  return actor;
}

/* Begins to write, and finds a proposal that the present actor can decide. */
static Proposal open_proposal(Call *call, const Args *args) {
  enum { STATE = SCOPE_INTENT, DECIDED_BY, REQUIRED, AFTER_SEQ, CHANGES, ID };
  const char *id = required_text(call, arg_value(args, 0), "the proposal's id");
  Proposal proposal = {0};
  schema_begin_write_if_present(call);
  sqlite3_stmt *found = query(call, SQL(find_proposal), "t", id);
  if (!query_row(call, found)) {
    call_error(call, "proposal %!.80s does not exist; take an id from behalf_proposals", id);
    return proposal;
  }
  proposal =
      (Proposal){sqlite3_column_int64(found, ID), sqlite3_column_int64(found, AFTER_SEQ),
                 sqlite3_column_int64(found, CHANGES),
                 .required = sqlite3_column_int(found, REQUIRED), .decider = require_human(call)};
  for (int field = 0; field < SCOPE_INTENT; field++)
    proposal.scope[field] = query_column(call, found, field);
  const char *state = query_column(call, found, STATE),
             *decider = query_column(call, found, DECIDED_BY);
  if (sqlite3_stricmp(state, "pending") != 0) {
    call_fail(call, SQLITE_CONSTRAINT, "proposal %lld was %s already%s", proposal.id, state,
              decider ? call_printf(call, ", by \"%s\"", decider) : "");
  }
  sqlite3_reset(found);
  return proposal;
}

static void record_decision(Call *call, const Proposal *proposal, const char *event,
                            const char *state, const char *reason) {
  Cleanup *mark = call->cleanups;
  scopes_begin_upkeep(call);
  query_run(call, SQL(decide_proposal), "ittti", proposal->id, state, proposal->decider, reason,
            proposal->seq_before);
  call_unwind(call, mark);
  event_record(call, event, call_printf(call, "%lld", proposal->id), NULL);
}

/* Does what the option erase_deleted leaves undone during an approval, which must compare the
 * deleted rows with the proposal. This erases the proposal's own copy of those rows too. */
static void erase_deleted_rows(Call *call, Proposal *proposal, const UndoTable *tables) {
  Cleanup *mark = call->cleanups;
  proposal->scope[SCOPE_INTENT] = NULL;
  scopes_begin(call, proposal->scope);
  for (const UndoTable *table = tables; table; table = table->next) {
    if (table->tracking->erase_deleted)
      deleted_rows_erase(call, table->id, proposal->seq_before, false);
  }
  call_unwind(call, mark);
}

/* An approval lifts `approval` and `max_rows`, so nobody may lift their own. A proposal that was
 * not required counts too: many small ones would add up to more than the budget. */
static void refuse_own_approval(Call *call, const Proposal *proposal, const UndoTable *tables) {
  if (!call_ok(call) || strcmp(proposal->scope[SCOPE_ACTOR], proposal->decider) != 0) return;
  const Grant *first = grants_of(call, proposal->decider);
  bool is_limited = proposal->required;
  for (const UndoTable *table = tables; first && table; table = table->next) {
    const Grant *grant = grant_covering(first, table->id);
    is_limited |= grant->approval || grant->max_rows;
  }
  if (is_limited) {
    call_fail(call, SQLITE_AUTH, "\"%s\" made proposal %lld, and needs another person's approval",
              proposal->decider, proposal->id);
  }
}

static void approve_function(Call *call, const Args *args) {
  authorizer_take(call);
  Proposal proposal = open_proposal(call, args);
  if (!call_ok(call)) return;
  renames_follow_all(call);
  proposal.seq_before = newest_seq(call);
  JsonList *new_keys = json_list_new(call);
  Effect effect = effect_load(call, proposal.id);
  const UndoTable *tables = effect.tables; /* those that applying adds are freed at `mark` */
  refuse_own_approval(call, &proposal, tables);
  Cleanup *mark = call->cleanups;
  if (effect.count != proposal.changes)
    call_error(call, "proposal %lld has lost some of its changes; reject it", proposal.id);
  proposal.scope[SCOPE_INTENT] = query_text(call, SQL(intent_of_approval), "t", proposal.decider);
  scopes_begin(call, proposal.scope);
  scopes_set_purpose(call, PURPOSE_APPROVAL);
  effect_apply(call, &effect, proposal.after_seq, new_keys);
  call_unwind(call, mark);
  if (call->rc == SQLITE_CONSTRAINT) {
    call_fail(call, SQLITE_CONSTRAINT,
              "proposal %lld is stale: %s; reject it, and ask for a new one", proposal.id,
              call_take_error(call));
  }
  record_decision(call, &proposal, "approve", "approved", NULL);
  erase_deleted_rows(call, &proposal, tables);
  return_text(args, query_text(call, SQL(approval_summary), "iit", proposal.id, proposal.changes,
                               json_list_text(call, new_keys)));
}

static void reject_function(Call *call, const Args *args) {
  Option reason = {.key = "reason"};
  options_read(call, arg_value(args, 1), &reason, 1);
  Proposal proposal = open_proposal(call, args);
  record_decision(call, &proposal, "reject", "rejected", reason.text);
  sqlite3_result_int64(args->context, proposal.id);
}

void decide_register(Call *call) {
  static const Function functions[] = {
      {"behalf_approve", "id", 1, 1, approve_function, SQLITE_DIRECTONLY},
      {"behalf_reject", "id [, options]", 1, 2, reject_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
