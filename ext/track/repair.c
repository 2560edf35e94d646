#include "track/repair.h"

#include "base/json_list.h"
#include "base/query.h"
#include "rules/apply.h"
#include "schema/install.h"

/* The tables that are tracked or have rules, under their present names. */
static Names tables_in_care(Call *call, JsonList *skipped) {
  Names tables = {0};
  Names known = names_from_rows(call, query(call, "tracked_tables", ""));
  for (const Name *name = names_from_rows(call, query(call, "ruled_tables", "")).first; name;
       name = name->next) {
    if (!names_have(known, name->text)) names_add(call, &known, name->text);
  }
  for (const Name *name = known.first; name; name = name->next) {
    const char *live_name = registry_live_name(call, name->text);
    if (!live_name) {
      json_list_add_skipped(call, skipped, name->text, "the table is gone");
    } else if (!names_have(tables, live_name)) {
      names_add(call, &tables, live_name);
    }
  }
  return tables;
}

static void repair(Call *call, const Args *args) {
  Option schema = {.key = "schema"};
  options_read(call, arg_value(args, 0), &schema, 1);
  options_use_schema(call, &schema);

  schema_begin_write(call);
  int restored = schema_restore(call);
  if (restored > 0) query_run(call, "record_event", "tt", "repair", NULL);
  JsonList *repaired = json_list_new(call), *skipped = json_list_new(call);
  sqlite3_int64 rows = 0;
  for (const Name *table = tables_in_care(call, skipped).first; table; table = table->next) {
    Outcome outcome = rules_refresh(call, table->text, COMPARE_ROWS);
    if (!outcome.changed && outcome.rows == 0) continue;
    json_list_add(call, repaired, table->text);
    query_run(call, "record_event", "tt", "repair", table->text);
    rows += outcome.rows;
  }
  return_text(
      args,
      call_printf(call, "{\"repaired\":[%s],\"skipped\":[%s],\"objects\":%d,\"rows\":%lld}",
                  json_list_items(call, repaired), json_list_items(call, skipped), restored, rows));
}

const Function repair_functions[] = {
    {"behalf_repair", "[options]", 0, 1, repair, .innocuous = false},
    {0},
};
