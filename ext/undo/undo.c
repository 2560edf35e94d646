#include "undo/undo.h"

#include "schema/install.h"
#include "scope/events.h"
#include "scope/stack.h"
#include "undo/stages.h"

static bool has_broken_foreign_keys(sqlite3 *db) {
  int broken = 0, unused = 0;
  sqlite3_db_status(db, SQLITE_DBSTATUS_DEFERRED_FKS, &broken, &unused, 0);
  return broken != 0;
}

/* This pragma takes effect when it is prepared. Running it would also expire the host's statement,
 * which would then fail at the next table that it opens, with the undo done. */
static int set_deferring(sqlite3 *db, bool on) {
  sqlite3_stmt *stmt = NULL;
  int rc = sqlite3_prepare_v2(
      db, on ? "PRAGMA defer_foreign_keys = ON" : "PRAGMA defer_foreign_keys = OFF", -1, &stmt,
      NULL);
  sqlite3_finalize(stmt);
  return rc;
}

static void stop_deferring(void *db) {
  set_deferring(db, false);
}

/* Rows that one statement wrote together may point to one another, so foreign keys are checked only
 * when the undo is done. Switching that off again forgets what is broken, so the caller must look.
 * It cannot if the host's transaction has broken some already, and then nothing is deferred. */
static bool defer_foreign_keys(Call *call) {
  if (has_broken_foreign_keys(call->db)) return false;
  if (!pragma_number(call, "defer_foreign_keys")) {
    call_defer(call, stop_deferring, call->db);
    if (call_ok(call)) call_check(call, set_deferring(call->db, true));
  }
  return true;
}

/* Stores what the undo did, and returns its id; 0 if it changed nothing. */
static sqlite3_int64 record_undo(Call *call, const Target *target, sqlite3_int64 before) {
  sqlite3_int64 after = newest_seq(call);
  if (after == before) return 0;
  schema_require(call, PIECE(undos));
  query_run(call, SQL(record_undo), "tttii", target->kind, target->id, target->session, before + 1,
            after);
  sqlite3_int64 id = sqlite3_last_insert_rowid(call->db);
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

static const char *take_back(Call *call, const Target *target, OnConflict on_conflict, bool dry_run,
                             Names ignored, const char *remedy) {
  Plan plan = {
      .on_conflict = dry_run && on_conflict == ON_CONFLICT_REFUSE ? ON_CONFLICT_SKIP : on_conflict,
      .dry_run = dry_run,
      .before = newest_seq(call),
      .remedy = remedy,
      .ignored = ignored,
      .foreign_keys = pragma_number(call, "foreign_keys"),
      .conflicts = json_list_new(call)};
  JsonList *steps = dry_run ? json_list_new(call) : NULL, *uncovered = json_list_new(call);
  Cleanup *mark = call->cleanups;
  plan_load(call, &plan, target);
  list_uncovered(call, &plan, uncovered);
  conflicts_find(call, &plan);
  verify_rows(call, &plan);

  /* The intent lets the writes through keep-status and stamps, and marks them in history. */
  scopes_begin_intent(call, "undo");
  bool deferring = plan.foreign_keys && defer_foreign_keys(call);
  int reversed = call_ok(call) ? schedule_run(call, &plan, steps) : 0;
  if (deferring && call_ok(call) && has_broken_foreign_keys(call->db)) {
    call_fail(call, SQLITE_CONSTRAINT,
              "undoing %s \"%s\" would break a foreign key, so nothing was undone; first undo what "
              "depends on it",
              target->kind, target->id);
  }
  /* A dry run does the work and takes it back, since only that finds what constraints refuse. */
  if (dry_run) query_run(call, SQL(rollback_attempt), "");
  sqlite3_int64 id = record_undo(call, target, plan.before);
  call_unwind(call, mark);

  const char *conflicts = json_list_text(call, plan.conflicts);
  const char *result =
      dry_run ? query_text(call, SQL(undo_preview), "tt", json_list_text(call, steps), conflicts)
              : query_text(call, SQL(undo_summary), "ibt", id, reversed, conflicts);
  return query_text(call, SQL(with_uncovered), "tt", result, json_list_text(call, uncovered));
}

void undo_turn(Call *call, const char *turn, const char *session) {
  const char *schema = call->schema;
  const Target target = {.kind = "turn", .id = turn, .session = session, .sessionless = true};
  target_choose_log(call, &target);
  schema_begin_write_if_present(call);
  take_back(call, &target, ON_CONFLICT_REFUSE, false, (Names){0}, "call behalf_undo() with");
  call->schema = schema;
}

static void undo_function(Call *call, const Args *args) {
  enum { DRY_RUN, SKIP_CONFLICTS, FORCED, SESSION, IGNORE, SCHEMA };
  Option options[] = {[DRY_RUN] = {.key = "dry_run", .kind = OPTION_FLAG},
                      [SKIP_CONFLICTS] = {.key = "skip_conflicts", .kind = OPTION_FLAG},
                      [FORCED] = {.key = "force", .kind = OPTION_FLAG},
                      [SESSION] = {.key = "session"},
                      [IGNORE] = {.key = "ignore", .kind = OPTION_LIST},
                      [SCHEMA] = {.key = "schema"}};
  Target target = {.kind = required_text(call, arg_value(args, 0), "the kind"),
                   .id = required_text(call, arg_value(args, 1), "the id")};
  options_read(call, arg_value(args, 2), options, COUNT(options));
  options_use_schema(call, &options[SCHEMA]);
  target.session = options[SESSION].text;
  target.schema = options[SCHEMA].text;
  if (options[SKIP_CONFLICTS].flag && options[FORCED].flag) {
    call_error(call, "options \"skip_conflicts\" and \"force\" contradict; choose one");
  }

  schema_begin_write_if_alone(call);
  target_locate(call, &target);
  target_choose_log(call, &target);
  schema_begin_write_if_present(call);
  OnConflict on_conflict = options[FORCED].flag           ? ON_CONFLICT_FORCE
                           : options[SKIP_CONFLICTS].flag ? ON_CONFLICT_SKIP
                                                          : ON_CONFLICT_REFUSE;
  return_text(args, take_back(call, &target, on_conflict, options[DRY_RUN].flag,
                              options[IGNORE].list, "give"));
}

void undo_register(Call *call) {
  static const Function functions[] = {
      {"behalf_undo", "kind, id [, options]", 2, 3, undo_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
