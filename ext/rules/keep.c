#include <string.h>

#include "base/query.h"
#include "capture/log.h"
#include "rules/kinds.h"
#include "rules/store.h"
#include "table/expression.h"

enum { ON_CONFLICT, STATUSES, KEEP_OPTIONS };

static void read_options(Call *call, const char *json, Option options[KEEP_OPTIONS]) {
  options[ON_CONFLICT] = (Option){.key = "on_conflict"};
  options[STATUSES] = (Option){.key = "statuses"};
  options_parse(call, json, options, KEEP_OPTIONS);
}

const char *keep_statuses_table(Call *call, const char *options) {
  Option read[KEEP_OPTIONS];
  read_options(call, options, read);
  return read[STATUSES].text;
}

static void check_column(Call *call, const Table *table, const Column *column, const char *role) {
  if (!column->key_position) return;
  call_fail(call, SQLITE_ERROR,
            "column \"%s\" is in the primary key of \"%s\", and cannot be %s; leave it out",
            column->name, table->name, role);
}

static void check_kept(Call *call, const Table *table, const Column *column, Columns content,
                       bool refusing) {
  check_column(call, table, column, "kept");
  if (columns_have(content, column)) {
    call_fail(call, SQLITE_ERROR, "column \"%s\" of \"%s\" is both kept and content; choose one",
              column->name, table->name);
  } else if (!refusing && table_has_unique_on(table, column)) {
    call_fail(call, SQLITE_ERROR,
              "column \"%s\" of \"%s\" is in a UNIQUE index, where a stale value could collide "
              "before it is put back; give the option \"on_conflict\":\"refuse\"",
              column->name, table->name);
  }
}

/* Describes the CHECK constraints that a restore could break. */
static void plan_checks(Call *call, Rule *rule, Columns kept) {
  const Table *table = rule->tracking->table;
  Names checks = expression_checks(call, query_text(call, "table_definition", "t", table->name));
  for (const Name *check = checks.first; check; check = check->next) {
    bool ties = false, computed = false;
    for (int i = 0; i < table->column_count; i++) {
      const Column *column = &table->columns[i];
      if (!expression_mentions(check->text, column->name)) continue;
      ties |= columns_have(kept, column);
      computed |= column->generated;
    }
    if (!ties || computed) continue;
    record_text(call, record_add(call, rule->record, "checks"), "expression", check->text);
    record_flag(call, rule->record, "has_checks", true);
  }
  for (int i = 0; i < table->column_count; i++) {
    const Column *column = &table->columns[i];
    record_flag(call, rule_add(call, rule, "restored_row", column), "is_kept",
                columns_have(kept, column));
  }
}

static void plan_statuses(Call *call, Rule *rule, const Column *status, const char *table) {
  const Rule *definitions = rules_find(rules_load(call, table), &statuses_kind);
  if (!definitions) {
    call_fail(call, SQLITE_ERROR,
              "\"%s\" has no status definitions; call behalf_define_statuses(%Q)", table, table);
    return;
  }
  rule->statuses = definitions->id;
  rule_add(call, rule, "statuses", status);
  record_int(call, rule->record, "statuses_rule", definitions->id);
  record_text(call, rule->record, "statuses_in_text", call_printf(call, "%q", table));
}

static void plan(Call *call, Rule *rule) {
  Option options[KEEP_OPTIONS];
  read_options(call, rule->options, options);
  const char *on_conflict = options[ON_CONFLICT].text ? options[ON_CONFLICT].text : "keep";
  bool refusing = strcmp(on_conflict, "refuse") == 0;
  if (!refusing && strcmp(on_conflict, "keep") != 0) {
    call_fail(call, SQLITE_ERROR, "on_conflict \"%!.80s\" is unknown; give keep or refuse",
              on_conflict);
  }

  const Table *table = rule->tracking->table;
  Columns kept = rule_subject(call, rule);
  Columns content =
      rule_columns(call, rule, options_list(call, rule->argument, "content"), "content");
  if (content.count == 0)
    call_fail(call, SQLITE_ERROR, "content is empty; name the columns that a save writes");
  if (kept.count > LOG_SLOTS) {
    call_fail(call, SQLITE_ERROR, "%d columns are kept, and the limit is %d; keep fewer",
              kept.count, LOG_SLOTS);
  }
  for (int i = 0; i < content.count; i++) check_column(call, table, content.items[i], "content");
  for (int i = 0; i < kept.count; i++) {
    check_kept(call, table, kept.items[i], content, refusing);
    rule_give_role(call, rule, kept.items[i], i == 0 ? "status" : "kept", true);
    if (!refusing) rule_give_role(call, rule, kept.items[i], "restored", true);
  }
  if (!call_ok(call)) return;

  rule_add_all(call, rule, "kept", kept);
  rule_add_all(call, rule, "content_columns", content);
  rule_add(call, rule, "status", kept.items[0]);
  record_flag(call, rule->record, "refusing", refusing);
  record_flag(call, record_add(call, rule->record, "over_update"), "by_update", true);
  plan_checks(call, rule, kept);
  if (options[STATUSES].text) plan_statuses(call, rule, kept.items[0], options[STATUSES].text);
}

const RuleKind keep_kind = {.name = "keep",
                            .triggers = "keep_triggers",
                            .violations = "keep_violations",
                            .tracks = true,
                            .one_per_table = true,
                            .plan = plan};
