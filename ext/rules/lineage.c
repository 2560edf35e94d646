#include "rules/kinds.h"

/* The COLLATE clause that makes a link compare as its target does, if it may need one. */
static const char *link_collation(Call *call, const Rule *rule, const Column *column,
                                  const Column *target) {
  if (!column->collated && !target->collated) return NULL;
  const char *own = NULL, *wanted = NULL, *table = rule->tracking->table->name;
  call_check(call, sqlite3_table_column_metadata(call->db, call->schema, table, column->name, NULL,
                                                 &own, NULL, NULL, NULL));
  own = call_printf(call, "%s", own);
  call_check(call, sqlite3_table_column_metadata(call->db, call->schema, table, target->name, NULL,
                                                 &wanted, NULL, NULL, NULL));
  if (!call_ok(call) || sqlite3_stricmp(own, wanted) == 0) return NULL;
  return call_printf(call, " COLLATE \"%w\"", wanted);
}

/* Whether a link can hold its target's value as another type. */
static bool is_loose(const Column *column, const Column *target) {
  return column->affinity == AFFINITY_NONE && target->affinity != AFFINITY_NONE;
}

void lineage_add_link(Call *call, Rule *rule, const Column *column, const Column *target) {
  Fields *link = rule_add(call, rule, FIELD(links), column);
  field_identifier(call, link, FIELD(target), target->name);
  field_text(call, link, FIELD(link_collation), link_collation(call, rule, column, target));
  field_flag(call, link, FIELD(loose_link), is_loose(column, target));
}

static bool covers(Columns columns, const Index *index) {
  for (int i = 0; i < index->term_count; i++) {
    if (!columns_have(columns, index->terms[i].column)) return false;
  }
  return index->term_count > 0 && !index->where;
}

static void require_unique(Call *call, const Table *table, Columns identity) {
  bool unique = covers(identity, &table->key);
  for (const Index *index = table->uniques; index; index = index->next)
    unique |= covers(identity, index);
  if (unique) return;
  call_error(call,
             "(%s) is not unique in \"%s\", so it cannot name a parent; give it a UNIQUE index",
             columns_text(call, identity), table->name);
}

/* The columns that the parent columns point to: those given, or else the primary key, less the
 * `within` columns if there are too many. */
static Columns find_targets(Call *call, const Rule *rule, Columns given, Columns parents,
                            Columns within) {
  const Table *table = rule->tracking->table;
  Columns targets = given;
  for (int i = 0; given.count == 0 && i < table->key.term_count; i++) {
    const Column *column = table->key.terms[i].column;
    if (parents.count == table->key.term_count || !columns_have(within, column)) {
      columns_add(&targets, column);
    }
  }
  if (targets.count != parents.count) {
    call_error(call,
               "(%s) cannot point to (%s) of \"%s\"; name the columns that a child shares with its "
               "parent in \"within\", or those that it points to in \"id\"",
               rule->subject, targets.count ? columns_text(call, targets) : "no primary key",
               table->name);
  }
  return targets;
}

static void plan_relation(Call *call, Rule *rule, const Column *relation, Names relations) {
  if (!relation && relations.first) {
    call_error(call, "option \"relations\" needs the column \"relation\"; name it");
  }
  if (!relations.first) relations = options_list(call, "retry, edit", "relations");
  rule_add(call, rule, FIELD(relation), relation);
  field_text(call, rule->fields, FIELD(relations), names_join(call, relations, "%Q"));
  field_text(call, rule->fields, FIELD(relations_in_text), names_join(call, relations, "%q"));
}

static Columns joined(Call *call, const Rule *rule, Columns a, Columns b) {
  Columns both = columns_new(call, rule);
  for (int i = 0; i < a.count; i++) columns_add(&both, a.items[i]);
  for (int i = 0; i < b.count; i++) columns_add(&both, b.items[i]);
  return both;
}

/* Children are found under their parent's collation. Where a link has another, no index of the
 * app's is likely to serve. */
static void plan_index(Call *call, Rule *rule, Columns columns, Columns parents, Columns targets) {
  const char **clauses =
      (const char **)call_alloc(call, (size_t)(columns.count + 1) * sizeof(char *));
  bool collates = false;
  for (int i = 0; call_ok(call) && i < columns.count; i++) {
    for (int j = 0; j < parents.count; j++) {
      if (parents.items[j] != columns.items[i]) continue;
      clauses[i] = link_collation(call, rule, parents.items[j], targets.items[j]);
      collates |= clauses[i] != NULL;
    }
  }
  if (!collates) {
    rule_want_index(call, rule, columns, false);
    return;
  }
  field_flag(call, rule->fields, FIELD(indexed), true);
  for (int i = 0; i < columns.count; i++) {
    field_text(call, rule_add(call, rule, FIELD(index_columns), columns.items[i]),
               FIELD(link_collation), clauses[i]);
  }
}

static void plan_lineage_rule(Call *call, Rule *rule) {
  enum { RELATION, WITHIN, SETTLED, REOPEN, RELATIONS, ID };
  Option options[] = {[RELATION] = {.key = "relation"},
                      [WITHIN] = {.key = "within", .kind = OPTION_LIST},
                      [SETTLED] = {.key = "settled", .kind = OPTION_JSON},
                      [REOPEN] = {.key = "reopen", .kind = OPTION_FLAG},
                      [RELATIONS] = {.key = "relations", .kind = OPTION_LIST},
                      [ID] = {.key = "id", .kind = OPTION_LIST}};
  options_parse(call, rule->options, options, COUNT(options));
  const Table *table = rule->tracking->table;
  Columns parents = rule_subject(call, rule), links = columns_new(call, rule);
  Columns within = rule_columns(call, rule, options[WITHIN].list, "within");
  Columns targets =
      find_targets(call, rule, rule_columns(call, rule, options[ID].list, "id"), parents, within);
  const Column *settled =
      rule_read_values(call, rule, &options[SETTLED], NULL, FIELD(settled_values));
  const Column *final = options[REOPEN].flag ? NULL : settled;
  const Column *relation =
      options[RELATION].text ? rule_column(call, rule, options[RELATION].text, "relation") : NULL;

  /* A column that points to itself, as in a composite foreign key, is one that is shared. */
  bool loose = false;
  for (int i = 0; call_ok(call) && i < parents.count; i++) {
    bool shared = parents.items[i] == targets.items[i];
    columns_add(shared ? &within : &links, parents.items[i]);
    if (!shared) lineage_add_link(call, rule, parents.items[i], targets.items[i]);
    loose |= is_loose(parents.items[i], targets.items[i]);
  }
  fields_add(call, rule->fields, FIELD(forms));
  if (loose)
    field_flag(call, fields_add(call, rule->fields, FIELD(forms)), FIELD(other_form), true);
  if (links.count == 0) {
    call_error(call, "(%s) is the row's own id in \"%s\"; name the columns that hold its parent's",
               rule->subject, table->name);
  }
  Columns identity = joined(call, rule, targets, within),
          lineage = joined(call, rule, links, links);
  rule_limit_id(call, identity);
  require_unique(call, table, identity);
  columns_add(&lineage, relation);
  Columns guarded = joined(call, rule, lineage, identity);
  columns_add(&guarded, final);

  plan_relation(call, rule, relation, options[RELATIONS].list);
  rule_add_all(call, rule, FIELD(within), within);
  rule_add_all(call, rule, FIELD(identity_columns), identity);
  rule_add_all(call, rule, FIELD(lineage), lineage);
  rule_add_all(call, rule, FIELD(guarded), guarded);
  rule_add_all(call, rule, FIELD(carried), joined(call, rule, links, identity));
  rule_add(call, rule, FIELD(settled), settled);
  rule_add(call, rule, FIELD(final), final);
  field_flag(call, rule->fields, FIELD(checks_settled), settled != NULL);
  field_text(call, rule->fields, FIELD(within_in_text),
             within.count ? call_printf(call, "%q", columns_text(call, within)) : NULL);
  Fields *report = fields_add(call, rule->fields, FIELD(report));
  field_flag(call, report, FIELD(reporting), true);
  /* A parent that may be reopened had to be settled only when its child was inserted. */
  field_flag(call, report, FIELD(checks_settled), final != NULL);
  plan_index(call, rule, joined(call, rule, links, within), parents, targets);
}

static const Mention lineage_mentions[] = {{"relation", MENTION_NAME, NULL},
                                           {"within", MENTION_LIST, NULL},
                                           {"id", MENTION_LIST, NULL},
                                           {"settled", MENTION_VALUES, NULL},
                                           {0}};

const RuleKind *lineage_kind(void) {
  static const RuleKind kind = {
      .name = "lineage",
      .function = {"behalf_lineage", "table, parent_columns [, options]", 2, 3, rule_function,
                   SQLITE_DIRECTONLY},
      .triggers = SQL(lineage_triggers),
      .violations = SQL(lineage_violations),
      .one_per_table = true,
      .mentions = lineage_mentions,
      .plan = plan_lineage_rule,
  };
  return &kind;
}
