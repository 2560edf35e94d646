#include "forget/forget.h"

#include "schema/guards.h"
#include "scope/events.h"
#include "seal/seal.h"

typedef struct Prune {
  sqlite3_int64 horizon;
  const char *before;                      /* its time */
  const char *tables, *columns, *sessions; /* JSON arrays; NULL if the option was left out */
} Prune;

/* Starts a template that takes the horizon, its time, and the chosen tables and columns. */
static sqlite3_stmt *prune_query(Call *call, const Prune *prune, Sql name) {
  return query(call, name, "ittt", prune->horizon, prune->before, prune->tables, prune->columns);
}

static void prune_run(Call *call, const Prune *prune, Sql name) {
  query_row(call, prune_query(call, prune, name));
}

static bool has_old_sessions(const Prune *prune) {
  return prune->sessions && strcmp(prune->sessions, "[]") != 0;
}

static void plan_prune(Call *call, const Prune *prune) {
  Cleanup *mark = call->cleanups;
  query_sound_row(call, prune_query(call, prune, SQL(misnamed_choice)));
  prune_run(call, prune, SQL(plan_held_back));
  prune_run(call, prune, SQL(plan_old_proposals));
  if (prune->columns) {
    prune_run(call, prune, SQL(plan_column_values));
  } else {
    prune_run(call, prune, SQL(plan_folding));
    sqlite3_stmt *tables = prune_query(call, prune, SQL(tables_to_spare));
    while (query_row(call, tables)) {
      survivors_spare(call, sqlite3_column_int64(tables, 0), prune->horizon);
    }
    query_run(call, SQL(spare_newest_entry), "");
    query_run(call, SQL(spare_what_is_pruned), "");
  }
  call_unwind(call, mark);
}

static void remove_sessions(Call *call, const char *sessions) {
  Names ids = query_names(call, SQL(old_sessions_from_leaves), "t", sessions);
  for (const Name *id = ids.first; id; id = id->next)
    query_run(call, SQL(delete_old_session), "t", id->text);
  const Object *guards = guards_lift(
      call, "[\"behalf_request_runs\", \"behalf_requests\", \"behalf_events\", \"behalf_turns\"]");
  query_run(call, SQL(delete_old_runs), "t", sessions);
  query_run(call, SQL(delete_old_requests), "t", sessions);
  query_run(call, SQL(delete_old_events), "t", sessions);
  query_run(call, SQL(delete_old_turns), "t", sessions);
  guards_restore(call, guards);
  query_run(call, SQL(note_pruned_sessions), "");
}

static void carry_out_prune(Call *call, const Prune *prune, sqlite3_int64 event) {
  if (prune->tables || prune->columns) prune_run(call, prune, SQL(add_prune_marks));
  prune_run(call, prune, SQL(move_prune_marks));
  query_run(call, SQL(record_prune), "iti", event, prune->before,
            prune->columns ? 0 : prune->horizon);
  if (has_old_sessions(prune)) query_run(call, SQL(plan_old_items), "t", prune->sessions);
  erasure_prepare(call);

  const Object *guards = guards_lift(call, "[\"behalf_log\", \"behalf_log_scopes\"]");
  if (!prune->columns) query_script(call, template_render(call, SQL(remove_planned_entries), NULL));
  erasure_apply(call);
  guards_restore(call, guards);

  /* The log has its triggers back by now, since deleting a session may cascade to tracked rows. */
  if (has_old_sessions(prune)) remove_sessions(call, prune->sessions);
  if (prune->sessions) {
    guards = guards_lift(call, "[\"behalf_log_scopes\"]");
    query_run(call, SQL(delete_old_scopes), "");
    guards_restore(call, guards);
  }

  Hash remainder = remainder_hash(call, query_int(call, SQL(read_horizon), ""));
  query_run(call, SQL(store_remainder), "ix", event, BYTES_OF(remainder));
}

static const char *list_given(Call *call, const Option *option) {
  return option->text ? json_of_names(call, option->list) : NULL;
}

void prune_function(Call *call, const Args *args) {
  enum { TABLES, COLUMNS, CONVERSATIONS, REASON, SCHEMA, DRY_RUN };
  Option options[] = {[TABLES] = {.key = "tables", .kind = OPTION_LIST},
                      [COLUMNS] = {.key = "columns", .kind = OPTION_LIST},
                      [CONVERSATIONS] = {.key = "conversations", .kind = OPTION_FLAG},
                      [REASON] = {.key = "reason"},
                      [SCHEMA] = {.key = "schema"},
                      [DRY_RUN] = {.key = "dry_run", .kind = OPTION_FLAG}};
  sqlite3_int64 unix_ms = time_parse(call, required_text(call, arg_value(args, 0), "the time"));
  options_read(call, arg_value(args, 1), options, COUNT(options));
  options_use_schema(call, &options[SCHEMA]);
  erasure_begin(call);
  if (!remainder_is_intact(call) || query_int(call, SQL(log_has_gaps), "")) {
    call_fail(call, SQLITE_CONSTRAINT,
              "entries of behalf_log were removed or added, and pruning would hide that; see "
              "behalf_check");
  }

  Prune prune = {.tables = list_given(call, &options[TABLES]),
                 .columns = list_given(call, &options[COLUMNS])};
  prune.before = query_text(call, SQL(prune_time), "i", unix_ms);
  prune.horizon = query_int(call, SQL(find_horizon), "i", unix_ms);
  if (options[CONVERSATIONS].flag) {
    query_sound_row(call, query(call, SQL(session_removed_unseen), ""));
    prune.sessions = query_text(call, SQL(old_sessions), "i", unix_ms);
  }
  plan_prune(call, &prune);
  bool dry_run = options[DRY_RUN].flag;
  bool idle = dry_run || (!has_old_sessions(&prune) && query_int(call, SQL(plan_is_empty), ""));
  sqlite3_int64 event = idle ? 0 : event_record(call, "prune", prune.before, options[REASON].text);
  return_text(args, query_text(call, SQL(prune_summary), "iibt", event, prune.horizon, dry_run,
                               prune.sessions));
  if (event) carry_out_prune(call, &prune, event);
  if (dry_run) query_run(call, SQL(clear_plan), "");
  if (dry_run || prune.tables || prune.columns) return;
  prune_run(call, &prune, SQL(delete_old_submits));
  prune_run(call, &prune, SQL(delete_old_budgets));
}
