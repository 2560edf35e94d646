#include "script/script.h"

#include "capture/describe.h"
#include "rules/order.h"
#include "rules/rules.h"
#include "schema/install.h"
#include "schema/upgrade.h"
#include "track/track.h"

/* The statement's rows as a VALUES clause; NULL if it has none. */
static const char *values_of(Call *call, sqlite3_stmt *rows) {
  sqlite3_str *out = sqlite3_str_new(call->db);
  while (query_row(call, rows)) {
    sqlite3_str_appendall(out, sqlite3_str_length(out) ? ",\n  " : "VALUES ");
    for (int i = 0; i < sqlite3_column_count(rows); i++) {
      const char *format = sqlite3_column_type(rows, i) == SQLITE_INTEGER ? "%s%s" : "%s%Q";
      sqlite3_str_appendf(out, format, i ? ", " : "(", query_peek(call, rows, i).start);
    }
    sqlite3_str_appendall(out, ")");
  }
  const char *values = call_take(call, out);
  return *values ? values : NULL;
}

static void add_rows(Call *call, Fields *script, Field field, Sql rows) {
  field_text(call, script, field, values_of(call, query(call, rows, "")));
}

/* `found` is one of the queries of sql/script/source.sql that give objects. */
static void add_stored(Call *call, Fields *script, Field list, sqlite3_stmt *found,
                       const char *clause) {
  enum { TYPE, NAME, DEFINITION, IS_THE_APPS };
  while (query_row(call, found)) {
    Fields *item = fields_add(call, script, list);
    const Object object = {.sql = query_column(call, found, DEFINITION), .verbatim = true};
    field_text(call, item, FIELD(type), query_column(call, found, TYPE));
    field_identifier(call, item, FIELD(object_name), query_column(call, found, NAME));
    field_flag(call, item, FIELD(is_the_apps), sqlite3_column_int(found, IS_THE_APPS));
    if (object.sql) field_text(call, item, FIELD(definition), object_text(call, &object, clause));
  }
}

static void describe_table(Call *call, Fields *script, const char *name) {
  Tracking *tracking = registry_open(call, name);
  Fields *table = describe(call, tracking);
  if (!table) return;
  fields_append(call, script, FIELD(cared_for), table);
  bool ordered = order_matters(tracking);
  field_flag(call, table, FIELD(tracked), tracking->tracked);
  field_flag(call, table, FIELD(ordered), ordered);
  field_text(call, table, FIELD(shape),
             call_printf(call, "%Q", query_text_for(call, SQL(read_shape), table)));
  field_text(call, table, FIELD(attachments_length),
             query_text_for(call, SQL(read_length_of_attachments), table));
  add_stored(call, script, FIELD(attachments),
             query(call, SQL(source_attachments), "tb", name, ordered), "");
  for (Rule *rule = rules_load(call, name); rule; rule = rule->next) {
    if (!rule->kind->mend_rows) continue;
    rule_plan(call, rule, tracking);
    field_text(call, fields_add(call, script, FIELD(rule_mends)), FIELD(definition),
               template_render(call, rule->kind->mend_rows, rule->fields));
  }
}

static void describe_set_up(Call *call, Fields *script) {
  add_rows(call, script, FIELD(wanted_tables), SQL(source_tables));
  add_rows(call, script, FIELD(wanted_columns), SQL(source_columns));
  add_rows(call, script, FIELD(untracked_names), SQL(source_untracked));
  add_rows(call, script, FIELD(once_hidden), SQL(source_once_hidden));
  add_rows(call, script, FIELD(rules), SQL(source_rules));
  add_rows(call, script, FIELD(rule_columns), SQL(source_rule_columns));
  add_rows(call, script, FIELD(grants), SQL(source_grants));
  add_rows(call, script, FIELD(actors), SQL(source_actors));
  add_rows(call, script, FIELD(settings), SQL(source_settings));
  field_text(call, script, FIELD(system_id), query_text(call, SQL(source_system), ""));
  if (table_exists(call, READY_STATUSES))
    add_rows(call, script, FIELD(ready_statuses), SQL(source_statuses));
  add_stored(call, script, FIELD(ready_objects), query(call, SQL(source_ready_objects), ""),
             "IF NOT EXISTS ");
  add_stored(call, script, FIELD(foreign_objects),
             query(call, SQL(source_foreign_objects), "t", json_of_names(call, parts_tables(call))),
             "IF NOT EXISTS ");

  for (const Name *table = query_names(call, SQL(tables_in_care), "").first; table;
       table = table->next) {
    describe_table(call, script, table->text);
  }
  field_int(call, script, FIELD(attachment_count), query_int(call, SQL(count_attachments), ""));
  sqlite3_stmt *possible = query(call, SQL(possible_attachments), "");
  while (query_row(call, possible)) {
    Fields *item = fields_add(call, script, FIELD(dropped_attachments));
    field_text(call, item, FIELD(type), query_column(call, possible, 0));
    field_text(call, item, FIELD(name), query_column(call, possible, 1));
  }
}

/* The script copies the triggers on the app's tables as they are stored, so they must be right. */
static void require_sound_source(Call *call) {
  if (!schema_present(call)) {
    call_error(call,
               "this file has no set-up to give; call behalf_track() or declare a rule first");
  } else if (!query_int(call, SQL(is_present_revision), "b", REVISION)) {
    call_error(call, "an earlier release set this file up; run SELECT behalf_repair() first");
  }
  const char *problem = query_text(call, SQL(first_problem), "");
  if (problem) call_error(call, "behalf_check finds a problem in %s", problem);
}

static void script_function(Call *call, const Args *args) {
  enum { RENAMED_TABLES, RENAMED_COLUMNS };
  Option options[] = {[RENAMED_TABLES] = {.key = "renamed_tables", .kind = OPTION_JSON},
                      [RENAMED_COLUMNS] = {.key = "renamed_columns", .kind = OPTION_JSON}};
  options_read(call, arg_value(args, 0), options, COUNT(options));
  require_sound_source(call);
  renamed_check_form(call, &options[RENAMED_TABLES], &options[RENAMED_COLUMNS], FIT_EXACT);

  Fields *script = fields_new(call);
  field_text(call, script, FIELD(told_renames),
             values_of(call, query(call, SQL(source_renames), "tt", options[RENAMED_TABLES].text,
                                   options[RENAMED_COLUMNS].text)));
  describe_set_up(call, script);
  call->assumed_pieces = script_pieces(pieces_present(call));
  script_describe_schema(call, script, call->assumed_pieces);
  return_text(args, template_render(call, SQL(whole_script), script));
}

void script_register(Call *call) {
  static const Function function = {"behalf_script", "[options]",      0, 1,
                                    script_function, SQLITE_DIRECTONLY};
  functions_register(call, &function, 1);
}
