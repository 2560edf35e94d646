#include "capture/log.h"
#include "rules/kinds.h"
#include "rules/rules.h"
#include "schema/expression.h"
#include "schema/install.h"

enum { ON_CONFLICT, STATUSES, KEEP_OPTIONS };

static void read_options(Call *call, const char *json, Option options[KEEP_OPTIONS]) {
  options[ON_CONFLICT] = (Option){.key = "on_conflict"};
  options[STATUSES] = (Option){.key = "statuses"};
  options_parse(call, json, options, KEEP_OPTIONS);
}

static void check_column(Call *call, const Table *table, const Column *column, const char *role) {
  if (!column->key_position) return;
  call_error(call, "column \"%s\" is in the primary key of \"%s\", and cannot be %s; leave it out",
             column->name, table->name, role);
}

static void check_kept(Call *call, const Table *table, const Column *column, Columns content,
                       bool refusing) {
  check_column(call, table, column, "kept");
  if (columns_have(content, column)) {
    call_error(call, "column \"%s\" of \"%s\" is both kept and content; choose one", column->name,
               table->name);
  } else if (!refusing && table_has_unique_on(table, column)) {
    call_error(call,
               "column \"%s\" of \"%s\" is in a UNIQUE index, where a stale value could collide "
               "before it is put back; give the option \"on_conflict\":\"refuse\"",
               column->name, table->name);
  }
}

/* The expression of a generated column, from the table's CREATE statement. */
static const char *formula(Call *call, const char *definition, int position) {
  Token token = token_first(definition), last;
  while (token.length > 0 && !token_is(token, "(")) token = token_next(token);
  for (int i = 0; i < position; i++) token = expression_end(token_next(token), &last);
  for (int depth = 0; token.length > 0 && (depth > 0 || !token_is(token, "AS"));) {
    token = token_next(token);
    depth += token_is(token, "(") - token_is(token, ")");
  }
  Token first = token_next(token_next(token));
  return expression_between(call, first, expression_end(first, &last).start);
}

static bool mentions_any(const char *expression, Columns columns) {
  for (int i = 0; i < columns.count; i++) {
    if (expression_mentions(expression, columns.items[i]->name)) return true;
  }
  return false;
}

/* The generated columns that a restore changes too. */
static Columns derived_from(Call *call, const Rule *rule, const char *definition, Columns kept) {
  const Table *table = rule->tracking->table;
  Columns derived = columns_new(call, rule);
  for (int known = -1; known < derived.count;) {
    known = derived.count;
    for (int i = 0; i < table->column_count; i++) {
      if (!table->columns[i].generated) continue;
      const char *made_of = formula(call, definition, i);
      if (mentions_any(made_of, kept) || mentions_any(made_of, derived))
        columns_add(&derived, &table->columns[i]);
    }
  }
  return derived;
}

/* A trigger cannot tell beforehand whether the restore will break such a column's constraint. */
static void check_derived(Call *call, const Table *table, const Column *column, Names checks) {
  bool constrained = column->not_null || table_has_unique_on(table, column);
  for (const Name *check = checks.first; check; check = check->next) {
    constrained |= expression_mentions(check->text, column->name);
  }
  if (!constrained) return;
  call_error(call,
             "column \"%s\" of \"%s\" is generated from a kept column, and has a constraint that "
             "could stop its restore; give the option \"on_conflict\":\"refuse\"",
             column->name, table->name);
}

/* Describes the CHECK constraints that a restore could break, and the row that they will see. */
static void plan_checks(Call *call, Rule *rule, Columns kept) {
  static const char *const rowid_names[] = {"rowid", "oid", "_rowid_"};
  const Table *table = rule->tracking->table;
  const char *definition = query_text(call, SQL(table_definition), "t", table->name);
  if (!definition) return;
  Names checks = expression_checks(call, definition);
  Columns derived = derived_from(call, rule, definition, kept);
  for (int i = 0; i < derived.count; i++) check_derived(call, table, derived.items[i], checks);

  for (const Name *check = checks.first; check; check = check->next) {
    if (!mentions_any(check->text, kept)) continue;
    field_text(call, fields_add(call, rule->fields, FIELD(checks)), FIELD(expression), check->text);
    field_flag(call, rule->fields, FIELD(has_checks), true);
  }
  for (int i = 0; i < table->column_count; i++) {
    const Column *column = &table->columns[i];
    field_flag(call, rule_add(call, rule, FIELD(restored_row), column), FIELD(is_kept),
               columns_have(kept, column));
  }
  for (size_t i = 0; table->rowid && i < COUNT(rowid_names); i++) {
    if (table_column(table, rowid_names[i])) continue;
    field_text(call, fields_add(call, rule->fields, FIELD(restored_row)), FIELD(name),
               rowid_names[i]);
  }
}

/* Whether a trigger can stop an UPDATE and leave what the statement has written so far. */
static bool fails_updates(const char *sql) {
  Token token = token_first(sql);
  while (token.length > 0 && !token_is(token, "UPDATE")) {
    if (token_is(token, "ON")) return false;
    token = token_next(token);
  }
  for (; token.length > 0; token = token_next(token)) {
    if (token_is(token, "RAISE") && token_is(token_next(token_next(token)), "FAIL")) return true;
  }
  return false;
}

static void check_app_triggers(Call *call, const Table *table, Columns kept) {
  enum { NAME, DEFINITION };
  sqlite3_stmt *triggers = query(call, SQL(triggers_of_table), "t", table->name);
  while (query_row(call, triggers)) {
    const char *sql = query_column(call, triggers, DEFINITION);
    if (!sql || !fails_updates(sql) || !mentions_any(sql, kept)) continue;
    call_error(call,
               "trigger \"%s\" of \"%s\" could stop a restore with RAISE(FAIL), which would leave "
               "the stale value; make it ABORT, or give the option \"on_conflict\":\"refuse\"",
               query_column(call, triggers, NAME), table->name);
  }
}

static void plan_statuses(Call *call, Rule *rule, const Column *status, const char *table) {
  const Rule *definitions = rules_find(rules_load(call, table), statuses_kind());
  if (!definitions) {
    call_error(call, "\"%s\" has no status definitions; call behalf_define_statuses(%Q)", table,
               table);
    return;
  }
  rule->depends_on = definitions->id;
  rule_add(call, rule, FIELD(statuses), status);
  field_int(call, rule->fields, FIELD(statuses_rule), definitions->id);
  field_text(call, rule->fields, FIELD(statuses_in_text), call_printf(call, "%q", table));
}

static void plan_keep_rule(Call *call, Rule *rule) {
  Option options[KEEP_OPTIONS];
  read_options(call, rule->options, options);
  const char *on_conflict = options[ON_CONFLICT].text ? options[ON_CONFLICT].text : "keep";
  bool refusing = strcmp(on_conflict, "refuse") == 0;
  if (!refusing && strcmp(on_conflict, "keep") != 0) {
    call_error(call, "on_conflict \"%!.80s\" is unknown; give keep or refuse", on_conflict);
  }

  const Table *table = rule->tracking->table;
  Columns kept = rule_subject(call, rule);
  Columns content =
      rule_columns(call, rule, options_list(call, rule->argument, "content"), "content");
  if (content.count == 0) call_error(call, "content is empty; name the columns that a save writes");
  if (kept.count > MAX_NOTED_VALUES) {
    call_error(call, "%d columns are kept, and the limit is %d; keep fewer", kept.count,
               MAX_NOTED_VALUES);
  }
  for (int i = 0; i < content.count; i++) check_column(call, table, content.items[i], "content");
  for (int i = 0; i < kept.count; i++) {
    check_kept(call, table, kept.items[i], content, refusing);
    rule_give_role(call, rule, kept.items[i], i == 0 ? "status" : "kept", true);
    if (!refusing) rule_give_role(call, rule, kept.items[i], "restored", true);
  }
  if (!call_ok(call)) return;

  rule_add_all(call, rule, FIELD(kept), kept);
  rule_add_all(call, rule, FIELD(content_columns), content);
  rule_add(call, rule, FIELD(status), kept.items[0]);
  field_flag(call, rule->fields, FIELD(refusing), refusing);
  field_flag(call, fields_add(call, rule->fields, FIELD(over_update)), FIELD(by_update), true);
  if (!refusing) {
    check_app_triggers(call, table, kept);
    plan_checks(call, rule, kept);
  }
  if (options[STATUSES].text) plan_statuses(call, rule, kept.items[0], options[STATUSES].text);
}

/* The table of statuses is made, if it is ours, and defined, if it is not yet. */
static void provide_statuses(Call *call, const Rule *rule) {
  Option options[KEEP_OPTIONS];
  read_options(call, rule->options, options);
  const char *table = options[STATUSES].text;
  if (!table) return;
  if (sqlite3_stricmp(table, READY_STATUSES) == 0) ready_statuses_create(call);
  if (!rules_find(rules_load(call, table), statuses_kind())) {
    rule_declare(call, table, &(Rule){.kind = statuses_kind()});
  }
}

const RuleKind *keep_kind(void) {
  static const RuleKind kind = {
      .name = "keep",
      .function = {"behalf_keep", "table, kept, content [, options]", 3, 4, rule_function,
                   SQLITE_DIRECTONLY},
      .triggers = SQL(keep_triggers),
      .violations = SQL(keep_violations),
      .tracks = true,
      .one_per_table = true,
      .argument_is_list = true,
      .plan = plan_keep_rule,
      .argument = "content",
      .follow_table_rename = SQL(rename_table_of_statuses),
      .before_declaring = provide_statuses,
  };
  return &kind;
}
