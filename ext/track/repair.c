#include "track/track.h"

#include "capture/capture.h"
#include "capture/describe.h"
#include "capture/hidden.h"
#include "rules/renames.h"
#include "rules/rules.h"
#include "schema/install.h"
#include "schema/upgrade.h"
#include "scope/events.h"
#include "scope/stack.h"

/* A rebuild that stopped before its copy has the rows elsewhere. To log them as deleted would be
 * untrue, and with "erase_deleted" would erase their past. */
static void refuse_unfilled_rebuild(Call *call, const Tracking *tracking) {
  if (!call_ok(call) || !tracking->tracked) return;
  const char *table = tracking->table->name;
  if (query_names(call, SQL(capture_triggers_on), "t", table).first) return;
  Fields *fields = fields_new(call);
  field_identifier(call, fields, FIELD(table), table);
  if (query_text_for(call, SQL(table_has_rows), fields)) return;
  call_error(call, "\"%s\" was made anew, and has no rows yet; finish the migration", table);
}

/* What stops a table from being mended goes into `skipped`, or is an error if that is NULL. All
 * such is found before anything is written. */
static Outcome repair_table(Call *call, const char *name, const Settings *settings,
                            JsonList *skipped, bool upgrading) {
  Cleanup *mark = call->cleanups;
  Outcome outcome = {0};
  Tracking *tracking = rules_open_table(call, name, settings);
  describe(call, tracking); /* for what it refuses */
  if (settings && settings->partial) refuse_unfilled_rebuild(call, tracking);
  if (!rules_skip_fault(call, skipped, name) && !(upgrading && capture_is_behind(call, tracking))) {
    outcome = rules_apply(call, tracking, COMPARE_ROWS, skipped);
  }
  call_unwind(call, mark);
  return outcome;
}

/* Returns the tables in which ALTER TABLE has renamed anything. */
static Names follow_renames(Call *call, const Option *tables, const Option *columns, Fit fit) {
  Names renamed = renames_follow_all(call);
  Cleanup *mark = call->cleanups;
  scopes_begin_upkeep(call);
  renamed_apply(call, tables, columns, fit);
  call_unwind(call, mark);
  return renamed;
}

void repair_for_upgrade(Call *call) {
  Names renamed = renames_follow_all(call);
  hidden_mark_untracked(call);
  JsonList *skipped = json_list_new(call);
  Names tables = query_names(call, SQL(tables_in_care), "");
  for (const Name *table = tables.first; table && call_ok(call); table = table->next) {
    const char *name = registry_live_name(call, table->text);
    if (name &&
        (repair_table(call, name, NULL, skipped, true).rows > 0 || names_have(renamed, name))) {
      event_record(call, "repair", name, NULL);
    }
  }
}

/* behalf_repair takes the options before RESUME_MASK, and behalf_suspend and behalf_resume all. */
enum {
  REPAIR_SCHEMA,
  REPAIR_STRICT,
  REPAIR_TABLES,
  REPAIR_COLUMNS,
  RESUME_MASK,
  RESUME_EXCLUDE,
  RESUME_PARTIAL,
  RESUME_OPTIONS
};

typedef struct Repair {
  bool resuming;
  Option options[RESUME_OPTIONS];
  JsonList *repaired, *skipped, *dropped;
  int objects;
  sqlite3_int64 rows;
} Repair;

static Repair repair_new(Call *call, const Args *args, bool resuming) {
  Repair repair = {resuming,
                   {[REPAIR_SCHEMA] = {.key = "schema"},
                    [REPAIR_STRICT] = {.key = "strict", .kind = OPTION_FLAG},
                    [REPAIR_TABLES] = {.key = "renamed_tables", .kind = OPTION_JSON},
                    [REPAIR_COLUMNS] = {.key = "renamed_columns", .kind = OPTION_JSON},
                    [RESUME_MASK] = {.key = "mask", .kind = OPTION_LIST},
                    [RESUME_EXCLUDE] = {.key = "exclude", .kind = OPTION_LIST},
                    [RESUME_PARTIAL] = {.key = "partial", .kind = OPTION_FLAG}},
                   .repaired = json_list_new(call),
                   .skipped = json_list_new(call),
                   .dropped = json_list_new(call)};
  options_read(call, arg_value(args, 0), repair.options, resuming ? RESUME_OPTIONS : RESUME_MASK);
  options_use_schema(call, &repair.options[REPAIR_SCHEMA]);
  return repair;
}

/* After a whole migration, a table that is gone was dropped on purpose, and is untracked. Its rules
 * could not be brought back, so a table that has any is only reported. */
static void meet_gone_table(Call *call, Repair *repair, const char *table) {
  if (!repair->resuming || repair->options[RESUME_PARTIAL].flag || rules_declared_on(call, table)) {
    json_list_add_skipped(call, repair->skipped, table, "the table is gone");
    return;
  }
  event_record(call, "untrack", table, NULL);
  capture_stop(call, registry_find(call, table, NULL));
  json_list_add(call, repair->dropped, table);
}

static void repair_database(Call *call, Repair *repair) {
  const Option *options = repair->options;
  const Settings settings = {
      .lists = {[TREAT_MASK] = &options[RESUME_MASK], [TREAT_EXCLUDE] = &options[RESUME_EXCLUDE]},
      .all_tables = true,
      .partial = options[RESUME_PARTIAL].flag,
      .remedy = "name the new one in behalf_resume's option \"renamed_columns\" or \"mask\""};
  repair->objects = schema_restore(call);
  if (repair->objects > 0) event_record(call, "repair", NULL, NULL);
  Fit fit = FIT_EXACT;
  if (repair->resuming) fit = settings.partial ? FIT_PARTIAL : FIT_ANY_AGE;
  Names renamed = follow_renames(call, &options[REPAIR_TABLES], &options[REPAIR_COLUMNS], fit);

  /* A hidden column may be in a table that this file has only now got, and does not track yet. */
  if (fit == FIT_ANY_AGE) {
    settings_check_names(call, &settings, track_all_tables(call, (Names){0}, NULL));
  }
  Names tables = query_names(call, SQL(tables_in_care), "");
  for (const Name *table = tables.first; table && call_ok(call); table = table->next) {
    const char *name = registry_live_name(call, table->text);
    if (!name) {
      meet_gone_table(call, repair, table->text);
      continue;
    }
    Outcome outcome = repair_table(call, name, repair->resuming ? &settings : NULL,
                                   options[REPAIR_STRICT].flag ? NULL : repair->skipped, false);
    bool differed = outcome.rows > 0 || names_have(renamed, name);
    if (!outcome.changed && !differed) continue;
    json_list_add(call, repair->repaired, name);
    if (differed || !repair->resuming) event_record(call, "repair", name, NULL);
    repair->rows += outcome.rows;
  }
  if (objects_intact(schema_objects(call))) revision_store(call); /* an index may have to wait */
}

static void return_repair(Call *call, const Args *args, const Repair *repair) {
  return_text(args,
              query_text(call, SQL(repair_summary), "ttbit", json_list_text(call, repair->repaired),
                         json_list_text(call, repair->skipped), repair->objects, repair->rows,
                         repair->resuming ? json_list_text(call, repair->dropped) : NULL));
}

static void repair_function(Call *call, const Args *args) {
  Repair repair = repair_new(call, args, false);
  repair_database(call, &repair);
  return_repair(call, args, &repair);
}

/* It takes the options of the resume, so that a fault in them is found before the migration. */
static void suspend_function(Call *call, const Args *args) {
  Repair resume = repair_new(call, args, true);
  renamed_check_form(call, &resume.options[REPAIR_TABLES], &resume.options[REPAIR_COLUMNS],
                     FIT_ANY_AGE);
  sqlite3_result_int(args->context, suspend_database(call));
}

/* Neither this nor behalf_suspend installs anything, so both may run before the app's set-up. */
static void resume_function(Call *call, const Args *args) {
  Repair repair = repair_new(call, args, true);
  if (schema_begin_write_if_present(call)) {
    if (query_int(call, SQL(is_suspension_open), "")) event_record(call, "resume", NULL, NULL);
    repair_database(call, &repair);
  }
  return_repair(call, args, &repair);
}

void repair_register(Call *call) {
  static const Function functions[] = {
      {"behalf_repair", "[options]", 0, 1, repair_function, SQLITE_DIRECTONLY},
      {"behalf_suspend", "[options]", 0, 1, suspend_function, SQLITE_DIRECTONLY},
      {"behalf_resume", "[options]", 0, 1, resume_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
