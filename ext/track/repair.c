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

/* What stops a table from being mended goes into `skipped`, or is an error if that is NULL. All
 * such is found before anything is written. */
static Outcome repair_table(Call *call, const char *name, JsonList *skipped, bool upgrading) {
  Cleanup *mark = call->cleanups;
  Outcome outcome = {0};
  Tracking *tracking = rules_open_table(call, name, NULL);
  describe(call, tracking); /* for what it refuses */
  if (!rules_skip_fault(call, skipped, name) && !(upgrading && capture_is_behind(call, tracking))) {
    outcome = rules_apply(call, tracking, COMPARE_ROWS, skipped);
  }
  call_unwind(call, mark);
  return outcome;
}

/* Returns the tables in which ALTER TABLE has renamed anything. */
static Names follow_renames(Call *call, const Option *tables, const Option *columns) {
  Names renamed = renames_follow_all(call);
  Cleanup *mark = call->cleanups;
  scopes_begin_upkeep(call);
  renamed_apply(call, tables, columns);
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
    if (name && (repair_table(call, name, skipped, true).rows > 0 || names_have(renamed, name))) {
      event_record(call, "repair", name, NULL);
    }
  }
}

static void repair_function(Call *call, const Args *args) {
  enum { SCHEMA, STRICT, RENAMED_TABLES, RENAMED_COLUMNS };
  Option options[] = {[SCHEMA] = {.key = "schema"},
                      [STRICT] = {.key = "strict", .kind = OPTION_FLAG},
                      [RENAMED_TABLES] = {.key = "renamed_tables", .kind = OPTION_JSON},
                      [RENAMED_COLUMNS] = {.key = "renamed_columns", .kind = OPTION_JSON}};
  options_read(call, arg_value(args, 0), options, COUNT(options));
  options_use_schema(call, &options[SCHEMA]);

  int restored = schema_restore(call);
  if (restored > 0) event_record(call, "repair", NULL, NULL);
  Names renamed = follow_renames(call, &options[RENAMED_TABLES], &options[RENAMED_COLUMNS]);

  JsonList *repaired = json_list_new(call), *skipped = json_list_new(call);
  sqlite3_int64 rows = 0;
  Names tables = query_names(call, SQL(tables_in_care), "");
  for (const Name *table = tables.first; table && call_ok(call); table = table->next) {
    const char *name = registry_live_name(call, table->text);
    if (!name) {
      json_list_add_skipped(call, skipped, table->text, "the table is gone");
      continue;
    }
    Outcome outcome = repair_table(call, name, options[STRICT].flag ? NULL : skipped, false);
    if (!outcome.changed && outcome.rows == 0 && !names_have(renamed, name)) continue;
    json_list_add(call, repaired, name);
    event_record(call, "repair", name, NULL);
    rows += outcome.rows;
  }
  if (objects_intact(schema_objects(call))) revision_store(call); /* an index may have to wait */
  return_text(args, query_text(call, SQL(repair_summary), "ttbi", json_list_text(call, repaired),
                               json_list_text(call, skipped), restored, rows));
}

void repair_register(Call *call) {
  static const Function functions[] = {
      {"behalf_repair", "[options]", 0, 1, repair_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
