#include "rules/rule.h"

#include "capture/describe.h"
#include "capture/witness.h"

void rule_plan(Call *call, Rule *rule, Tracking *tracking) {
  rule->tracking = tracking;
  rule->roles = NULL;
  rule->fields = describe(call, tracking);
  describe_identities(call, rule->fields, tracking);
  field_int(call, rule->fields, FIELD(rule_id), rule->id);
  const char *table = call_ok(call) ? tracking->table->name : "";
  if (sqlite3_stricmp(table, "new") == 0 || sqlite3_stricmp(table, "old") == 0) {
    call_error(call,
               "a trigger cannot tell the table \"%s\" from its own NEW and OLD; rename the table",
               table);
  }
  if (call_ok(call)) rule->kind->plan(call, rule);
}

const Column *rule_column(Call *call, const Rule *rule, const char *name, const char *what) {
  const Column *column = table_column(rule->tracking->table, name);
  const char *table = rule->tracking->table->name;
  if (!column) {
    call_error(call, "%s names \"%!.300s\", which is no column of \"%s\"; check its name", what,
               name, table);
  } else if (column->generated) {
    call_error(call, "column \"%s\" of \"%s\" is generated; name what it is made from",
               column->name, table);
  } else {
    witness_add(call, rule->fields, column->name);
  }
  return call_ok(call) ? column : NULL;
}

const Column *rule_choose_column(Call *call, const Rule *rule, const Option *option,
                                 const char *usual) {
  if (option->given)
    return option->text ? rule_column(call, rule, option->text, option->key) : NULL;
  for (const Name *name = options_list(call, usual, "").first; name; name = name->next) {
    const Column *column = table_column(rule->tracking->table, name->text);
    if (!column) continue;
    witness_add(call, rule->fields, column->name);
    return column;
  }
  return NULL;
}

Columns columns_new(Call *call, const Rule *rule) {
  size_t room = (size_t)rule->tracking->table->column_count;
  return (Columns){.items = (const Column **)call_alloc(call, room * sizeof(Column *))};
}

bool columns_have(Columns columns, const Column *column) {
  for (int i = 0; i < columns.count; i++) {
    if (columns.items[i] == column) return true;
  }
  return false;
}

void columns_add(Columns *columns, const Column *column) {
  if (columns->items && column && !columns_have(*columns, column)) {
    columns->items[columns->count++] = column;
  }
}

const char *columns_text(Call *call, Columns columns) {
  sqlite3_str *out = sqlite3_str_new(call->db);
  for (int i = 0; i < columns.count; i++) {
    sqlite3_str_appendf(out, "%s%s", i ? ", " : "", columns.items[i]->name);
  }
  return call_take(call, out);
}

Columns rule_columns(Call *call, const Rule *rule, Names names, const char *what) {
  Columns columns = columns_new(call, rule);
  for (const Name *name = names.first; name; name = name->next) {
    const Column *column = rule_column(call, rule, name->text, what);
    if (column && columns_have(columns, column)) {
      call_error(call, "%s names \"%s\" twice; name it once", what, column->name);
    }
    columns_add(&columns, column);
  }
  return columns;
}

void rule_limit_id(Call *call, Columns columns) {
  enum { MAX_ID_COLUMNS = 16 };
  if (columns.count <= MAX_ID_COLUMNS) return;
  call_error(call, "%d columns identify a row, and the limit is %d; name fewer", columns.count,
             MAX_ID_COLUMNS);
}

Columns rule_subject(Call *call, Rule *rule) {
  Names names = options_list(call, rule->columns, "the list of columns");
  Columns columns = rule_columns(call, rule, names, "the list of columns");
  if (columns.count == 0) call_error(call, "the list of columns is empty; name one");
  if (!call_ok(call)) return columns; /* a stored rule keeps its subject, to be named by */
  rule->subject = columns_text(call, columns);
  field_text(call, rule->fields, FIELD(subject_in_text), call_printf(call, "%q", rule->subject));
  return columns;
}

const char *rule_subject_of(Call *call, const char *columns) {
  return names_join(call, options_list(call, columns, "the list of columns"), "%s");
}

Fields *rule_add(Call *call, Rule *rule, Field list, const Column *column) {
  return column
             ? describe_column(call, fields_add(call, rule->fields, list), rule->tracking, column)
             : NULL;
}

void rule_add_all(Call *call, Rule *rule, Field list, Columns columns) {
  for (int i = 0; i < columns.count; i++) {
    field_int(call, rule_add(call, rule, list, columns.items[i]), FIELD(ordinal), i + 1);
  }
}

void rule_note_rowid(Call *call, Rule *rule, Columns columns) {
  for (int i = 0; call_ok(call) && i < columns.count; i++) {
    if (columns.items[i]->name != rule->tracking->table->rowid) continue;
    field_flag(call, rule->fields, FIELD(guards_rowid), true);
  }
}

void rule_give_role(Call *call, Rule *rule, const Column *column, const char *role, bool noted) {
  Role *entry = call_alloc(call, sizeof *entry);
  if (!entry) return;
  *entry = (Role){column, role, rule->roles};
  rule->roles = entry;

  const Table *table = rule->tracking->table;
  Treatment treatment = rule->tracking->places[column - table->columns].treatment;
  if (noted && treatment != TREAT_RECORD) {
    call_error(call,
               "column \"%s\" of \"%s\" cannot be both in %s and under behalf_%s, which stores its "
               "values; choose one",
               column->name, table->name, treatment_name(treatment), rule->kind->name);
  }
}

const Column *rule_column_in_role(const Rule *rule, const char *role) {
  const Role *entry = rule->roles;
  while (entry && strcmp(entry->name, role) != 0) entry = entry->next;
  return entry ? entry->column : NULL;
}

void rule_want_index(Call *call, Rule *rule, Columns columns, bool unique) {
  const Table *table = rule->tracking->table;
  if (columns.count == 1 && table->rowid == columns.items[0]->name) return;
  JsonList *names = json_list_new(call);
  for (int i = 0; i < columns.count; i++) json_list_add(call, names, columns.items[i]->name);
  const char *array = json_list_text(call, names);
  if (query_int(call, SQL(has_index), "tttb", call->schema, table->name, array, unique)) return;

  field_flag(call, rule->fields, FIELD(indexed), true);
  field_flag(call, rule->fields, FIELD(unique_index), unique);
  rule_add_all(call, rule, FIELD(index_columns), columns);
}

/* Values as a JSON array. They are given as one, as an integer, or as comma-separated text. */
static const char *values_array(Call *call, sqlite3_value *values) {
  const char *text = optional_text(call, values, "a value");
  const char *kind = query_text(call, SQL(json_kind), "t", text);
  if (kind && strcmp(kind, "array") == 0) return text;
  if (sqlite3_value_type(values) == SQLITE_INTEGER) return call_printf(call, "[%s]", text);
  return json_of_names(call, options_list(call, text, "values"));
}

/* The same as a list in SQL, each as `column` would store it; NULL if there are none. */
static const char *quoted_values(Call *call, const Rule *rule, const Column *column,
                                 const char *array) {
  Fields *fields = describe_column(call, fields_new(call), rule->tracking, column);
  sqlite3_stmt *stmt = query_for(call, SQL(quoted_values), fields);
  query_bind(call, stmt, "t", array);
  const char *list = query_row(call, stmt) ? query_column(call, stmt, 0) : NULL;
  sqlite3_reset(stmt);
  return list;
}

const Column *rule_read_values(Call *call, Rule *rule, const Option *option, const char *fallback,
                               Field field) {
  enum { COLUMN, VALUES };
  if (!option->text) return NULL;
  sqlite3_stmt *stmt = query(call, SQL(column_and_values), "t", option->text);
  const char *name = NULL, *array = NULL;
  if (query_row(call, stmt)) {
    name = query_column(call, stmt, COLUMN);
    sqlite3_value *copy = call_copy_value(call, sqlite3_column_value(stmt, VALUES));
    if (copy) array = values_array(call, copy);
  }
  sqlite3_reset(stmt);
  if (!name) name = fallback;
  const Column *column = name && array ? rule_column(call, rule, name, option->key) : NULL;
  const char *values = column ? quoted_values(call, rule, column, array) : NULL;
  if (!values) {
    call_error(call,
               "option \"%s\" must give a column and its values, as in {\"status\":[\"done\"]}",
               option->key);
  }
  field_text(call, rule->fields, field, values);
  return call_ok(call) ? column : NULL;
}
