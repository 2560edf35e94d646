#include "rules/kinds.h"

/* The column that an option names. If it is left out, the first of the usual names that the table
 * has; NULL if there is none. */
static const Column *choose(Call *call, const Rule *rule, const Option *option, const char *usual) {
  if (option->given)
    return option->text ? rule_column(call, rule, option->text, option->key) : NULL;
  for (const Name *name = options_list(call, usual, "").first; name; name = name->next) {
    const Column *column = rule_find_column(rule, name->text);
    if (column) return column;
  }
  return NULL;
}

static bool is_unique(const Table *table, const Column *column) {
  bool unique = table->key.term_count == 1 && column->key_position;
  for (const Index *index = table->uniques; index; index = index->next) {
    unique |= index->term_count == 1 && index->terms[0].column == column && !index->where;
  }
  return unique;
}

static void plan(Call *call, Rule *rule) {
  enum { NAME, LABEL, COLOR, POSITION, PROTECTED };
  Option options[] = {[NAME] = {.key = "name"},
                      [LABEL] = {.key = "label"},
                      [COLOR] = {.key = "color"},
                      [POSITION] = {.key = "position"},
                      [PROTECTED] = {.key = "protected"}};
  static const char *const usual[] = {
      [LABEL] = "label, display_name, title",
      [COLOR] = "color, colour",
      [POSITION] = "position, sort_order, display_order, ordinal, order",
      [PROTECTED] = "protected, is_protected"};
  options_parse(call, rule->options, options, COUNT(options));
  const Table *table = rule->tracking->table;

  const Column *name = choose(call, rule, &options[NAME], "name");
  if (!options[NAME].text && !(name && is_unique(table, name)) && table->key.term_count == 1) {
    name = table->key.terms[0].column;
  }
  if (!name || !is_unique(table, name)) {
    call_fail(call, SQLITE_ERROR,
              "\"%s\" has no unique column that names a status; give one in the option \"name\" of "
              "behalf_define_statuses()",
              table->name);
    return;
  }
  rule->subject = name->name;
  record_identifier(call, rule->record, "status_name", name->name);
  rule_give_role(call, rule, name, "copied", true);

  for (int i = LABEL; i <= PROTECTED; i++) {
    const Column *column = choose(call, rule, &options[i], usual[i]);
    Record *attribute = record_add(call, rule->record, "attributes");
    record_text(call, attribute, "attribute", options[i].key);
    if (!column) continue;
    record_identifier(call, attribute, "source", column->name);
    rule_give_role(call, rule, column, i == POSITION ? "position" : "copied", true);
    if (i == POSITION) record_identifier(call, rule->record, "order_column", column->name);
  }
}

const RuleKind statuses_kind = {.name = "define_statuses",
                                .triggers = "statuses_triggers",
                                .tracks = true,
                                .one_per_table = true,
                                .plan = plan};
