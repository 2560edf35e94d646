#include "capture/witness.h"
#include "rules/kinds.h"
#include "scope/stack.h"

enum { STATUS_NAME, STATUS_LABEL, STATUS_COLOR, STATUS_POSITION, STATUS_PROTECTED, STATUS_OPTIONS };

static const Mention statuses_mentions[STATUS_OPTIONS + 1] = {
    [STATUS_NAME] = {"name", MENTION_NAME, "name"},
    [STATUS_LABEL] = {"label", MENTION_NAME, "label, display_name, title"},
    [STATUS_COLOR] = {"color", MENTION_NAME, "color, colour"},
    [STATUS_POSITION] = {"position", MENTION_NAME,
                         "position, sort_order, display_order, ordinal, order"},
    [STATUS_PROTECTED] = {"protected", MENTION_NAME, "protected, is_protected"}};

static bool is_unique_column(const Table *table, const Column *column) {
  bool unique = table->key.term_count == 1 && column->key_position;
  for (const Index *index = table->uniques; index; index = index->next) {
    unique |= index->term_count == 1 && index->terms[0].column == column && !index->where;
  }
  return unique;
}

static void plan_statuses_rule(Call *call, Rule *rule) {
  Option options[STATUS_OPTIONS] = {0};
  for (int i = 0; i < STATUS_OPTIONS; i++) options[i].key = statuses_mentions[i].key;
  options_parse(call, rule->options, options, COUNT(options));
  const Table *table = rule->tracking->table;

  const Column *name =
      rule_choose_column(call, rule, &options[STATUS_NAME], statuses_mentions[STATUS_NAME].usual);
  if (!options[STATUS_NAME].text && !(name && is_unique_column(table, name)) &&
      table->key.term_count == 1) {
    name = table->key.terms[0].column;
    witness_add(call, rule->fields, name->name);
  }
  if (!name || !is_unique_column(table, name)) {
    call_error(
        call,
        "\"%s\" has no unique column that names a status; give one in the option \"name\" of "
        "behalf_define_statuses()",
        table->name);
    return;
  }
  rule->subject = name->name;
  field_identifier(call, rule->fields, FIELD(status_name), name->name);
  rule_give_role(call, rule, name, "copied", true);

  for (int i = STATUS_LABEL; i <= STATUS_PROTECTED; i++) {
    const Column *column = rule_choose_column(call, rule, &options[i], statuses_mentions[i].usual);
    Fields *attribute = fields_add(call, rule->fields, FIELD(attributes));
    field_text(call, attribute, FIELD(attribute), options[i].key);
    if (!column) continue;
    field_identifier(call, attribute, FIELD(source), column->name);
    rule_give_role(call, rule, column, i == STATUS_POSITION ? "position" : "copied", true);
    if (i == STATUS_POSITION)
      field_identifier(call, rule->fields, FIELD(order_column), column->name);
  }
}

static void forget_definitions(Call *call, const Rule *rule, const char *table) {
  const char *user = query_text(call, SQL(user_of_statuses), "i", rule->id);
  if (user) {
    call_error(call, "\"%s\" takes its statuses from \"%s\"; drop its keep rule first", user,
               table);
  }
  Cleanup *mark = call->cleanups;
  scopes_begin_upkeep(call);
  query_run(call, SQL(forget_definitions), "i", rule->id);
  call_unwind(call, mark);
}

const RuleKind *statuses_kind(void) {
  static const RuleKind kind = {
      .name = "define_statuses",
      .function = {"behalf_define_statuses", "table [, options]", 1, 2, rule_function,
                   SQLITE_DIRECTONLY},
      .triggers = SQL(statuses_triggers),
      .tracks = true,
      .one_per_table = true,
      .mentions = statuses_mentions,
      .plan = plan_statuses_rule,
      .removed_last = true,
      .mend_rows = SQL(copy_definitions),
      .before_removing = forget_definitions,
  };
  return &kind;
}
