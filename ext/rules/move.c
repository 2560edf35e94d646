#include "rules/rules.h"

#include "capture/subject.h"
#include "rules/kinds.h"
#include "schema/install.h"
#include "scope/stack.h"

/* Describes the other columns that a move sets, from the members of a JSON object. */
static void plan_set(Call *call, Rule *rule, const char *object) {
  if (!object) return;
  const char *kind = query_text(call, SQL(json_kind), "t", object);
  if (!kind || strcmp(kind, "object") != 0) {
    call_error(call, "option \"set\" must be an object of columns and their values");
  }
  Names names = query_names(call, SQL(json_keys), "t", object);
  Columns columns = rule_columns(call, rule, names, "set");
  const Name *name = names.first;
  for (int i = 0; call_ok(call) && name && i < columns.count; i++, name = name->next) {
    const Column *column = columns.items[i];
    if (column->key_position || column == rule_column_in_role(rule, "status")) {
      call_error(call, "set names \"%s\", which is the key or the status; leave it out",
                 column->name);
    }
    field_text(call, rule_add(call, rule, FIELD(moved_with), column), FIELD(member_name),
               call_printf(call, "%Q", name->text));
  }
}

static void move_function(Call *call, const Args *args) {
  enum { FROM, ROW_REVISION, SET };
  enum { STATUS, IS_EXPECTED };
  Option options[] = {[FROM] = {.key = "from"},
                      [ROW_REVISION] = {.key = "revision", .kind = OPTION_NUMBER},
                      [SET] = {.key = "set", .kind = OPTION_JSON}};
  const char *table = required_text(call, arg_value(args, 0), "the table");
  options_read(call, arg_value(args, 3), options, COUNT(options));
  Rule *rule = rule_open(call, table, keep_kind(), true);
  if (!rule) return;
  plan_set(call, rule, options[SET].text);

  sqlite3_value *key = key_resolve(call, key_finder_new(call, rule->tracking, rule->fields),
                                   args->values[1], KEY_OF_LIVE_ROW);
  const char *row =
      call_printf(call, "row %!.200s of \"%s\"", value_quoted(call, args->values[1]), table);
  sqlite3_stmt *present = query_for(call, SQL(status_of_row), rule->fields);
  query_bind(call, present, "vt", key, options[FROM].text);
  if (!query_row(call, present)) {
    call_error(call, "%s does not exist; check its key", row);
  } else if (options[FROM].given && !sqlite3_column_int(present, IS_EXPECTED)) {
    call_fail(call, SQLITE_CONSTRAINT, "%s has the status %s, not %Q; read it again", row,
              query_column(call, present, STATUS), options[FROM].text);
  }
  sqlite3_reset(present);
  sqlite3_int64 revision = query_int(call, SQL(row_revision), "iv", rule->tracking->id, key);
  if (options[ROW_REVISION].given &&
      (double)revision !=
          (options[ROW_REVISION].number ? sqlite3_value_double(options[ROW_REVISION].number) : 0)) {
    call_fail(call, SQLITE_CONSTRAINT, "%s has changed, and is at revision %lld; read it again",
              row, revision);
  }

  scopes_begin_intent(call, "move");
  sqlite3_stmt *update = query_for(call, SQL(move_row), rule->fields);
  query_bind(call, update,
             options[SET].text && sqlite3_bind_parameter_count(update) > 2 ? "vvt" : "vv", key,
             args->values[2], options[SET].text);
  query_row(call, update);
  if (call_ok(call) && sqlite3_changes(call->db) == 0) {
    call_fail(call, SQLITE_CONSTRAINT,
              "%s was not moved, for a trigger or a rule ignored the write", row);
  }
  sqlite3_result_int64(args->context,
                       query_int(call, SQL(row_revision), "iv", rule->tracking->id, key));
}

static bool has_exactly(Names names, const char *text) {
  for (const Name *name = names.first; name; name = name->next) {
    if (strcmp(name->text, text) == 0) return true;
  }
  return false;
}

/* The listed statuses, and then the rest as they were. */
static Names complete_order(Call *call, Names listed, Names present, const char *table) {
  Names order = {0};
  for (const Name *name = listed.first; name; name = name->next) {
    if (!has_exactly(present, name->text)) {
      call_error(call, "status \"%!.300s\" is not in \"%s\"; define it first", name->text, table);
    } else if (has_exactly(order, name->text)) {
      call_error(call, "status \"%s\" is listed twice; list it once", name->text);
    }
    names_add(call, &order, name->text);
  }
  for (const Name *name = present.first; name; name = name->next) {
    if (!has_exactly(order, name->text)) names_add(call, &order, name->text);
  }
  return order;
}

/* Numbers the statuses from `first`. */
static void number_statuses(Call *call, const Rule *rule, Names order, sqlite3_int64 first) {
  sqlite3_stmt *update = query_for(call, SQL(place_status), rule->fields);
  for (const Name *name = order.first; name; name = name->next) {
    query_bind(call, update, "ti", name->text, first++);
    query_row(call, update);
  }
}

static void reorder_statuses_function(Call *call, const Args *args) {
  Option table = {.key = "table"};
  Names listed = options_list(call, required_text(call, arg_value(args, 0), "the list of statuses"),
                              "the list of statuses");
  options_read(call, arg_value(args, 1), &table, 1);
  const Rule *rule =
      rule_open(call, table.text ? table.text : READY_STATUSES, statuses_kind(), true);
  if (!rule) return;
  const char *name = rule->tracking->table->name;
  const Column *position = rule_column_in_role(rule, "position");
  if (!position) {
    call_error(call,
               "\"%s\" has no column for the order; give one in the option \"position\" of "
               "behalf_define_statuses()",
               name);
    return;
  }

  Names present = query_names(call, SQL(statuses_in_order), "i", rule->id);
  Names order = complete_order(call, listed, present, name);
  const char *json = json_of_names(call, order);
  return_text(args, json);
  if (strcmp(json, json_of_names(call, present)) == 0) return;

  /* Under this intent the rows' changes make no events of their own. */
  scopes_begin_intent(call, "reorder");
  if (table_has_unique_on(rule->tracking->table, position)) {
    /* Out of one another's way first. */
    number_statuses(call, rule, order, query_int(call, SQL(past_last_position), "i", rule->id));
  }
  number_statuses(call, rule, order, 1);
  query_run(call, SQL(record_reorder), "tt", name, json);
}

void move_register(Call *call) {
  static const Function functions[] = {
      {"behalf_move", "table, key, status [, options]", 3, 4, move_function, SQLITE_DIRECTONLY},
      {"behalf_reorder_statuses", "names [, options]", 1, 2, reorder_statuses_function,
       SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
