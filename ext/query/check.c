#include "query/functions.h"

#include "capture/capture.h"
#include "capture/describe.h"
#include "capture/replay.h"
#include "query/check.h"
#include "schema/install.h"
#include "schema/upgrade.h"
#include "track/track.h"

static void report_problems(Check *check, Sql problems) {
  enum { PROBLEM, OBJECT, REMEDY };
  Call *call = check->call;
  sqlite3_stmt *found = query(call, problems, "");
  query_bind(call, found, "t", check->repair);
  while (query_row(call, found)) {
    const char *object = query_column(call, found, OBJECT);
    const char *problem = query_column(call, found, PROBLEM);
    report(check, object, problem, query_column(call, found, REMEDY));
  }
}

/* Returns whether our tables are sound enough to be queried. Taking a piece off the list must not
 * spare it from the check, so from here on the call assumes all that is in the file. */
static bool check_core(Check *check) {
  Call *call = check->call;
  Pieces pieces = parts_evident(call, pieces_present(call));
  call->assumed_pieces = pieces;
  bool readable = true;
  for (const Object *object = schema_objects(call); object; object = object->next) {
    if (!object_is_damaged(object)) continue;
    readable &= strcmp(object->type, "table") != 0;
    report(check, object->name, report_fault(check, object),
           schema_can_restore(object) ? check->repair : "restore the file from a backup");
  }
  if (!readable) return false;
  if (query_int(call, SQL(read_format), "") > 1 &&
      parts_listed(query_text(call, SQL(stored_parts), "")) != pieces) {
    report(check, "behalf_meta", "it does not list the parts that the file has", check->repair);
  }
  PieceList all = pieces_all();
  for (const SchemaPiece *piece = all.first; piece < all.first + all.count; piece++) {
    if (piece->problems && pieces_have(call, piece->name)) report_problems(check, piece->problems);
  }
  return true;
}

/* Returns whether the registry describes the table's columns. */
static bool check_columns(Check *check, const Tracking *tracking) {
  Call *call = check->call;
  const Column *added = registry_unplaced_column(tracking);
  const Place *lost = registry_lost_place(tracking, TREATMENTS);
  if (added) {
    report(check, tracking->table->name,
           call_printf(call, "column \"%s\" is new or changed, and is not recorded", added->name),
           check->repair);
  } else if (lost) {
    report(check, tracking->table->name,
           call_printf(call, "column \"%s\" is gone, and history still has it", lost->name),
           check->repair);
  }
  return !added && !lost;
}

static void check_capture_triggers(Check *check, const Tracking *tracking,
                                   const Fields *description) {
  Call *call = check->call;
  const char *table = tracking->table->name;
  const Object *triggers = objects_inspect(call, SQL(capture_triggers), description);
  Names stored = capture_trigger_names(call, tracking->id);
  for (const Object *trigger = triggers; trigger; trigger = trigger->next) {
    if (object_is_damaged(trigger))
      report(check, table, report_fault(check, trigger), check->repair);
  }
  if (tracking->erase_deleted && !pieces_have(call, PIECE(erase_deleted))) {
    report(check, table,
           report_fault(check, objects_inspect(call, SQL(erase_deleted_schema), NULL)),
           check->repair);
  }
  for (const Name *name = stored.first; name; name = name->next) {
    if (objects_find(triggers, name->text) || revision_retires(call, name->text)) continue;
    report(check, table, call_printf(call, "trigger %s is left over", name->text), check->repair);
  }
}

/* `format` takes the row's key, which is the statement's first column, and then `column`. */
static void report_row(Check *check, const Table *table, sqlite3_stmt *row, const char *format,
                       const char *column) {
  if (++check->bad_rows > MAX_ROWS_NAMED) return;
  Call *call = check->call;
  const char *key = value_quoted(call, sqlite3_column_value(row, 0));
  const char *remedy = table->key.term_count > 0
                           ? check->repair
                           : call_printf(call,
                                         "give the table a primary key, since VACUUM and "
                                         ".dump can renumber its rows; then %s",
                                         check->repair);
  report(check, table->name, call_printf(call, format, key, column), remedy);
}

static void check_rows(Check *check, const Tracking *tracking, Fields *description) {
  Call *call = check->call;
  const Table *table = tracking->table;
  check->bad_rows = 0;
  Replay *replay = replay_new(call, tracking, description);
  sqlite3_stmt *live = query_for(call, SQL(live_rows), description);
  while (replay_next(call, replay, live)) {
    int i = 0;
    while (i < table->column_count && !replay->cells[i].differs) i++;
    if (!replay->alive) {
      report_row(check, table, live, "row %!.200s is in the table but not in history", NULL);
    } else if (i < table->column_count) {
      report_row(check, table, live, "row %!.200s differs from history in column \"%s\"",
                 table->columns[i].name);
    }
  }
  sqlite3_stmt *vanished = query_for(call, SQL(vanished_rows), description);
  while (query_row(call, vanished)) {
    report_row(check, table, vanished, "row %!.200s is in history but not in the table", NULL);
  }
  if (check->bad_rows > MAX_ROWS_NAMED) {
    report(
        check, table->name,
        call_printf(call, "%lld more rows differ from history", check->bad_rows - MAX_ROWS_NAMED),
        check->repair);
  }
}

static void check_table(Check *check, const char *registered_name) {
  Call *call = check->call;
  const char *name = registry_live_name(call, registered_name);
  if (!name) {
    report(check, registered_name, "the table is tracked, but it is gone",
           call_printf(call, "restore it, or run SELECT behalf_untrack('%q.%q')", call->schema,
                       registered_name));
    return;
  }
  bool recording = !report_suspension(check, name);
  if (recording && !capture_trigger_names(call, registry_find(call, name, NULL)).first) {
    report(check, name, "its triggers are all missing, as after a rebuild, so writes go unrecorded",
           check->repair);
    recording = false;
  }
  if (sqlite3_stricmp(name, registered_name) != 0) {
    report(check, name, call_printf(call, "history knows the table as \"%s\"", registered_name),
           check->repair);
  }
  const Tracking *tracking = registry_open(call, name);
  if (!tracking || !check_columns(check, tracking)) return;
  Fields *description = describe(call, tracking);
  if (recording) check_capture_triggers(check, tracking, description);
  check_rows(check, tracking, description);
}

/* A table that was untracked on purpose is in the registry, and is not reported. */
static void check_later_tables(Check *check) {
  Call *call = check->call;
  const char *skip = query_text(call, SQL(skipped_by_star), "");
  if (!skip) return;
  Names tables = track_all_tables(call, options_list(call, skip, "skip"), NULL);
  for (const Name *table = tables.first; table; table = table->next) {
    if (registry_find(call, table->text, NULL)) continue;
    report(check, table->text, "it is not tracked: it came after behalf_track('*')",
           "repeat that call, with the table in \"skip\" if it is to have no history");
  }
}

static void check_database(Check *check, KeptDigest *all_kept) {
  Call *call = check->call;
  check->address = strcmp(call->schema, "main") == 0
                       ? ""
                       : call_printf(call, "json_object('schema', %Q)", call->schema);
  check->repair = call_printf(call, "run SELECT behalf_repair(%s)", check->address);
  if (!schema_present(call) || !check_core(check)) return;
  check_seals(check, all_kept);
  report_failure(check, "behalf_seals", "they cannot be checked", check->repair);
  Names tables = query_names(call, SQL(tracked_tables), "");
  for (const Name *table = tables.first; table && call_ok(call); table = table->next) {
    Cleanup *mark = call->cleanups;
    const char *remedy = call_printf(
        call, "remove the cause, or run SELECT behalf_untrack('%q.%q')", call->schema, table->text);
    check_table(check, table->text);
    report_failure(check, table->text, "it cannot be checked", remedy);
    call_unwind(call, mark);
  }
  check_later_tables(check);
  report_failure(check, "behalf_meta", "its list of skipped tables cannot be read",
                 "repeat behalf_track('*')");
  tables = query_names(call, SQL(ruled_tables), "");
  for (const Name *table = tables.first; table && call_ok(call); table = table->next) {
    Cleanup *mark = call->cleanups;
    check_rules(check, table->text);
    report_failure(check, table->text, "its rules cannot be checked", "remove the cause");
    call_unwind(call, mark);
  }
}

static sqlite3_stmt *start_check(Call *call, void *state, sqlite3_value **args) {
  (void)state;
  KeptDigest *all_kept = kept_digests_read(call, args[0]);
  Check check = {.call = call, .values = sqlite3_str_new(call->db)};
  Cleanup *mark = call->cleanups;
  for (const Name *database = database_names(call).first; database; database = database->next) {
    call->schema = database->text;
    check_database(&check, all_kept);
    call->assumed_pieces = 0;
  }
  call->schema = "main";
  check_kept_digests(&check, all_kept);
  call_unwind(call, mark);
  const char *values = call_take(call, check.values);
  return *values ? query_sql(call, values) : NULL;
}

static const RowSource check_source = {.name = "behalf_check",
                                       .columns = SQL(check_columns),
                                       .args = {"digest"},
                                       .start = start_check};

void check_register(Call *call) {
  rows_register(call, &check_source);
}
