#include "rules/renames.h"

#include "rules/rules.h"

/* Each reword_ function returns JSON to stand in for what it was given, or NULL to leave that. */

static const char *new_name(const Rename *rename, const char *name) {
  return sqlite3_stricmp(name, rename->from) == 0 ? rename->to : name;
}

static const char *reword_list(Call *call, const char *list, const Rename *rename) {
  Names names = options_list(call, list, "a rule's list of columns");
  if (!names_have(names, rename->from)) return NULL;
  for (Name *name = names.first; name; name = name->next) name->text = new_name(rename, name->text);
  return json_of_names(call, names);
}

static const char *reword_values(Call *call, const char *option, const Mention *mention,
                                 const Rename *rename) {
  enum { COLUMN, VALUES };
  sqlite3_stmt *stmt = query(call, SQL(column_and_values), "t", option);
  if (!query_row(call, stmt)) return NULL;
  const char *column = query_column(call, stmt, COLUMN);
  if (sqlite3_stricmp(column ? column : mention->usual, rename->from) != 0) return NULL;
  return query_text(call, SQL(values_for_column), "tv", rename->to,
                    sqlite3_column_value(stmt, VALUES));
}

/* Whether an option that was left out found the column by its usual name. */
static bool was_assumed(Call *call, const Rule *rule, const Mention *mention, const char *column) {
  return mention->form == MENTION_NAME &&
         !query_text(call, SQL(option_type), "tt", rule->options, mention->key) &&
         names_have(options_list(call, mention->usual, ""), column) &&
         query_int(call, SQL(rule_has_column), "it", rule->id, column);
}

static const char *reword_option(Call *call, const Rule *rule, const Mention *mention,
                                 const Rename *rename) {
  const char *option = query_text(call, SQL(option_value), "tt", rule->options, mention->key);
  if (option && mention->form == MENTION_LIST) return reword_list(call, option, rename);
  if (option && mention->form == MENTION_VALUES)
    return reword_values(call, option, mention, rename);
  bool names_it = option ? sqlite3_stricmp(option, rename->from) == 0
                         : was_assumed(call, rule, mention, rename->from);
  return names_it ? query_text(call, SQL(json_quote), "t", rename->to) : NULL;
}

static const char *new_subject(Call *call, const Rule *rule, const Rename *rename) {
  if (!rule->columns) return new_name(rename, rule->subject);
  return rule_subject_of(call, rule->columns);
}

static bool reword(Call *call, Rule *rule, const Rename *rename) {
  const Rule before = *rule;
  const char *columns = reword_list(call, rule->columns, rename);
  const char *argument =
      rule->kind->argument_is_list ? reword_list(call, rule->argument, rename) : NULL;
  if (columns) rule->columns = columns;
  if (argument) rule->argument = argument;
  for (const Mention *mention = rule->kind->mentions; mention && mention->key; mention++) {
    const char *option = reword_option(call, rule, mention, rename);
    if (!option) continue;
    rule->options = query_text(call, SQL(with_option), "ttt", rule->options, mention->key, option);
  }
  bool has_role =
      query_run(call, SQL(rename_rule_column), "itt", rule->id, rename->from, rename->to);
  if (!has_role && !columns && !argument && rule->options == before.options) return false;
  query_run(call, SQL(reword_rule), "itttt", rule->id, new_subject(call, rule, rename),
            rule->columns, rule->argument, rule->options);
  return true;
}

bool rules_reword(Call *call, const char *table, const Rename *rename) {
  Cleanup *mark = call->cleanups;
  bool changed = false;
  for (Rule *rule = rules_declared_on(call, table); rule; rule = rule->next) {
    changed |= reword(call, rule, rename);
  }
  call_unwind(call, mark);
  return changed;
}
