#include "undo/undo.h"

#include "schema/install.h"
#include "scope/events.h"
#include "scope/stack.h"
#include "undo/foreign_keys.h"
#include "undo/stages.h"

/* Changes that follow one another are stored as one range. */
static void record_steps(Call *call, const Plan *plan, sqlite3_int64 id) {
  schema_require(call, PIECE(undone));
  for (int first = 0, last = 0; last < plan->step_count; last++) {
    sqlite3_int64 seq = plan->steps[last].seq;
    if (last + 1 < plan->step_count &&
        !query_int(call, SQL(has_change_between), "ii", seq, plan->steps[last + 1].seq))
      continue;
    query_run(call, SQL(record_undone), "iii", id, plan->steps[first].seq, seq);
    first = last + 1;
  }
}

/* Stores what the undo did, and returns its id; 0 if it changed nothing. */
static sqlite3_int64 record_undo(Call *call, const Undo *undo, const Plan *plan) {
  const Target *target = &undo->target;
  sqlite3_int64 before = plan->before, after = newest_seq(call);
  if (after == before) return 0;
  schema_require(call, PIECE(undos));
  query_run(call, SQL(record_undo), "tttii", target->kind, target->id, target->session, before + 1,
            after);
  sqlite3_int64 id = sqlite3_last_insert_rowid(call->db);
  if (undo->is_listed) record_steps(call, plan, id);
  event_record(call, "undo", call_printf(call, "%lld", id),
               call_printf(call, "%s %s", target->kind, target->id));
  return id;
}

/* Lists the tables in which the target may have left something. History cannot say whether it wrote
 * to one that is not tracked, so all of those are named. */
static void list_uncovered(Call *call, const Plan *plan, JsonList *uncovered) {
  enum { NAME, REASON };
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *tables = query(call, SQL(uncovered_tables), "tt", json_of_names(call, plan->spared),
                               json_of_names(call, parts_tables(call)));
  while (query_row(call, tables)) {
    json_list_add_skipped(call, uncovered, query_column(call, tables, NAME),
                          query_column(call, tables, REASON));
  }
  call_unwind(call, mark);
}

/* A filter can match an earlier undo of its own changes. Retracing both would only log them again.
 * One such row cannot be left out alone, because the steps of other rows may need its own. */
static void skip_if_all_cancel_out(Plan *plan) {
  for (const Row *row = plan->rows; row; row = row->next) {
    if (!row->unchanged) return;
  }
  for (Row *row = plan->rows; row; row = row->next) row->skipped = true;
}

const char *undo_result_with(Call *call, const char *result, const char *member, const char *list) {
  return query_text(call, SQL(result_with_list), "ttt", result, member, list);
}

const char *undo_run(Call *call, const Undo *undo) {
  const Target *target = &undo->target;
  bool dry_run = undo->dry_run;
  Plan plan = {.on_conflict = dry_run && undo->on_conflict == ON_CONFLICT_REFUSE
                                  ? ON_CONFLICT_SKIP
                                  : undo->on_conflict,
               .dry_run = dry_run,
               .before = newest_seq(call),
               .remedy = undo->remedy,
               .ignored = undo->ignored,
               .foreign_keys = pragma_number(call, "foreign_keys"),
               .conflicts = json_list_new(call)};
  JsonList *steps = dry_run ? json_list_new(call) : NULL, *uncovered = json_list_new(call);
  Cleanup *mark = call->cleanups;
  plan_load(call, &plan, undo->changes);
  list_uncovered(call, &plan, uncovered);
  if (undo->others_until) others_find(call, &plan, undo->others_until);
  conflicts_find(call, &plan);
  verify_rows(call, &plan);
  if (undo->is_listed) skip_if_all_cancel_out(&plan);

  /* The intent lets the writes through keep-status and stamps, and marks them in history. */
  scopes_begin_intent(call, "undo");
  bool deferring = plan.foreign_keys && foreign_keys_defer(call);
  int reversed = call_ok(call) ? schedule_run(call, &plan, steps) : 0;
  if (deferring && call_ok(call) && foreign_keys_are_broken(call->db)) {
    call_fail(call, SQLITE_CONSTRAINT,
              "undoing %s \"%s\" would break a foreign key, so nothing was undone; first undo what "
              "depends on it",
              target->kind, target->id);
  }
  /* A dry run does the work and takes it back, since only that finds what constraints refuse. */
  if (dry_run) query_run(call, SQL(rollback_attempt), "");
  sqlite3_int64 id = record_undo(call, undo, &plan);
  call_unwind(call, mark);

  const char *conflicts = json_list_text(call, plan.conflicts);
  const char *result =
      dry_run ? query_text(call, SQL(undo_preview), "tt", json_list_text(call, steps), conflicts)
              : query_text(call, SQL(undo_summary), "ibt", id, reversed, conflicts);
  return undo_result_with(call, result, "uncovered", json_list_text(call, uncovered));
}

static Matches changes_of_target(Call *call, const Target *target) {
  Matches changes = {0};
  target_require_unpruned(call, target, SQL(pruned_reach_of_undo));
  sqlite3_stmt *entries = target_query(call, target, SQL(target_entries));
  while (query_row(call, entries)) matches_add(call, &changes, match_of_row(entries));
  return changes;
}

void undo_turn(Call *call, const char *turn, const char *session) {
  const char *schema = call->schema;
  Undo undo = {.target = {.kind = "turn", .id = turn, .session = session, .sessionless = true},
               .remedy = "call behalf_undo() with"};
  target_choose_log(call, &undo.target);
  schema_begin_write_if_present(call);
  undo.changes = changes_of_target(call, &undo.target);
  undo_run(call, &undo);
  call->schema = schema;
}

Undo undo_read_options(Call *call, sqlite3_value *json, Option *options, size_t count) {
  options[UNDO_DRY_RUN] = (Option){.key = "dry_run", .kind = OPTION_FLAG};
  options[UNDO_SKIP_CONFLICTS] = (Option){.key = "skip_conflicts", .kind = OPTION_FLAG};
  options[UNDO_FORCE] = (Option){.key = "force", .kind = OPTION_FLAG};
  options[UNDO_IGNORE] = (Option){.key = "ignore", .kind = OPTION_LIST};
  options_read(call, json, options, count);
  bool skips = options[UNDO_SKIP_CONFLICTS].flag, forces = options[UNDO_FORCE].flag;
  if (skips && forces) {
    call_error(call, "options \"skip_conflicts\" and \"force\" contradict; choose one");
  }
  return (Undo){.on_conflict = forces  ? ON_CONFLICT_FORCE
                               : skips ? ON_CONFLICT_SKIP
                                       : ON_CONFLICT_REFUSE,
                .dry_run = options[UNDO_DRY_RUN].flag,
                .ignored = options[UNDO_IGNORE].list,
                .remedy = "give"};
}

Filter *undo_read_filter(Call *call, Target *target) {
  if (target->session) call_error(call, "a filter has its own \"session\"; name it there");
  Filter *filter = filter_read(call, target->id, target->schema);
  if (filter && !filter->chooses) {
    call_error(call,
               "the filter is empty, and would undo all of history; say what to undo, as "
               "with \"since\" or \"actor\"");
  }
  const char *subject = query_text(call, SQL(subject_of_filter), "t", target->id);
  if (subject) target->id = subject;
  return filter;
}

const char *undo_result_with_calls(Call *call, const char *result, const Target *target) {
  if (!target->id) return result;
  Names ids = {0};
  sqlite3_stmt *calls = target_query(call, target, SQL(ambiguous_calls_of_target));
  while (query_row(call, calls)) names_add(call, &ids, query_column(call, calls, 0));
  return undo_result_with(call, result, "ambiguous_calls", json_of_names(call, ids));
}

static void undo_function(Call *call, const Args *args) {
  enum { SESSION = UNDO_OPTIONS, SCHEMA, TABLES, SKIP };
  Option options[] = {[SESSION] = {.key = "session"},
                      [SCHEMA] = {.key = "schema"},
                      [TABLES] = {.key = "tables", .kind = OPTION_LIST},
                      [SKIP] = {.key = "skip", .kind = OPTION_LIST}};
  const char *kind = required_text(call, arg_value(args, 0), "the kind");
  const char *id = required_text(call, arg_value(args, 1), "the id");
  Undo undo = undo_read_options(call, arg_value(args, 2), options, COUNT(options));
  options_use_schema(call, &options[SCHEMA]);
  undo.target = (Target){kind, id, options[SESSION].text, .schema = options[SCHEMA].text};
  undo.target.other_kinds = "matching, ";

  schema_begin_write_if_alone(call);
  Filter *filter = NULL;
  if (target_is(&undo.target, "matching")) {
    filter = undo_read_filter(call, &undo.target);
  } else {
    target_locate(call, &undo.target);
    target_choose_log(call, &undo.target);
  }
  schema_begin_write_if_present(call);
  undo.is_listed =
      filter || target_is(&undo.target, "call") || options[TABLES].text || options[SKIP].text;
  if (undo.is_listed) {
    if (!filter) filter = filter_of_target(call, &undo.target);
    filter_narrow(call, filter, &options[TABLES], &options[SKIP]);
    undo.changes = matches_of_filter(call, filter, true);
  } else {
    undo.changes = changes_of_target(call, &undo.target);
  }
  return_text(args, undo_result_with_calls(call, undo_run(call, &undo),
                                           filter ? &filter->target : &undo.target));
}

void undo_register(Call *call) {
  static const Function functions[] = {
      {"behalf_undo", "kind, id [, options]", 2, 3, undo_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
