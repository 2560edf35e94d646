#include "rules/kinds.h"
#include "scope/stack.h"

static const char *scope_field(Call *call, const char *name) {
  for (int field = 0; field < SCOPE_INTENT; field++) {
    if (sqlite3_stricmp(name, scope_field_name(field)) == 0) return scope_field_name(field);
  }
  call_error(call,
             "field \"%!.80s\" is unknown; give actor, cause, session, turn, origin or tool_call",
             name);
  return "";
}

/* A row is stamped after it is inserted, so the insert must be able to leave the column empty. */
static void check_stampable(Call *call, const Table *table, const Column *column) {
  const char *reason = NULL;
  bool starts_empty = column->initial ? column->initial_is_blank : !column->not_null;
  if (column->key_position) {
    reason = "is in the primary key; stamp another column";
  } else if (!starts_empty) {
    reason = column->initial
                 ? "has a default, which would always win; remove the default"
                 : "is NOT NULL, so an insert fails before its stamp; give it DEFAULT ''";
  }
  if (reason) call_error(call, "column \"%s\" of \"%s\" %s", column->name, table->name, reason);
}

/* What a parent column points to: its foreign key's column, or else that part of the
 * primary key. */
static const Column *parent_target(Call *call, const Rule *rule, Columns parents, int index) {
  enum { TABLE, COLUMN };
  const Table *table = rule->tracking->table;
  const char *name = parents.items[index]->name, *target = NULL;
  sqlite3_stmt *keys = query(call, SQL(foreign_target), "ttt", call->schema, table->name, name);
  while (query_row(call, keys)) {
    const char *other = query_column(call, keys, TABLE);
    if (sqlite3_stricmp(other, table->name) != 0) {
      call_error(call,
                 "inherit names \"%s\", which points into \"%s\"; name a column that points to a "
                 "row of \"%s\"",
                 name, other, table->name);
    }
    target = query_column(call, keys, COLUMN);
  }
  if (target) return rule_column(call, rule, target, "the foreign key");
  if (parents.count == table->key.term_count) return table->key.terms[index].column;
  call_error(
      call,
      "inherit names %d of the columns of \"%s\", and its primary key has %d; name one for each",
      parents.count, table->name, table->key.term_count);
  return NULL;
}

static void plan_stamp_rule(Call *call, Rule *rule) {
  Option inherit = {.key = "inherit", .kind = OPTION_LIST};
  options_parse(call, rule->options, &inherit, 1);
  const Table *table = rule->tracking->table;
  Columns stamped = rule_subject(call, rule);
  if (stamped.count > 1) call_error(call, "a stamp fills one column; make a call for each");
  field_text(call, rule->fields, FIELD(field), scope_field(call, rule->argument));
  if (!call_ok(call) || stamped.count == 0) return;

  const Column *column = stamped.items[0];
  check_stampable(call, table, column);
  field_flag(call, rule_add(call, rule, FIELD(stamp), column), FIELD(required), column->not_null);
  rule_give_role(call, rule, column, "filled", true);
  for (int i = 0; i < table->column_count; i++) {
    if (&table->columns[i] == column || table->columns[i].generated) continue;
    rule_add(call, rule, FIELD(others), &table->columns[i]);
    field_flag(call, rule->fields, FIELD(has_others), true);
  }
  Columns parents = rule_columns(call, rule, inherit.list, "inherit");
  rule_limit_id(call, parents);
  for (int i = 0; i < parents.count; i++) {
    if (parents.items[i] == column) {
      call_error(call,
                 "inherit names \"%s\", which is the stamp itself; name the column that points to "
                 "the parent",
                 column->name);
    }
    const Column *target = parent_target(call, rule, parents, i);
    if (target) lineage_add_link(call, rule, parents.items[i], target);
  }
  field_flag(call, rule->fields, FIELD(inherits), parents.count > 0);
  rule_want_index(call, rule, stamped, false);
}

static const Mention stamp_mentions[] = {{"inherit", MENTION_LIST, NULL}, {0}};

const RuleKind *stamp_kind(void) {
  static const RuleKind kind = {
      .name = "stamp",
      .function = {"behalf_stamp", "table, column, field [, options]", 3, 4, rule_function,
                   SQLITE_DIRECTONLY},
      .triggers = SQL(stamp_triggers),
      .mentions = stamp_mentions,
      .plan = plan_stamp_rule,
      .argument = "the field",
  };
  return &kind;
}
