#include "rules/kinds.h"
#include "rules/rules.h"

typedef enum Repeat { REPEAT_UPDATE, REPEAT_IGNORE, REPEAT_APP, REPEATS } Repeat;

static Repeat read_repeat(Call *call, const char *text) {
  static const char *const names[REPEATS] = {"update", "ignore", "app"};
  Repeat repeat = REPEAT_UPDATE;
  while (text && repeat < REPEATS && strcmp(text, names[repeat]) != 0) repeat++;
  if (repeat == REPEATS) {
    call_error(call, "on_repeat \"%!.80s\" is unknown; give update, ignore or app", text);
  }
  return repeat;
}

static void refuse_identity(Call *call, const Rule *rule, Columns ids, const Column *column) {
  if (!column || !(column->key_position || columns_have(ids, column))) return;
  call_error(
      call,
      "column \"%s\" of \"%s\" identifies the row, and no repeat changes it; leave it out of "
      "the options",
      column->name, rule->tracking->table->name);
}

static bool is_content(Columns ids, const Column *column) {
  return !column->generated && !column->key_position && !columns_have(ids, column);
}

/* Describes what a repeat writes. */
static void plan_repeat(Call *call, Rule *rule, Columns ids, Columns sticky, Columns preserved,
                        const Column *status) {
  const Table *table = rule->tracking->table;
  bool updates = false;
  for (int i = 0; i < table->column_count; i++) {
    const Column *column = &table->columns[i];
    if (!is_content(ids, column) || columns_have(preserved, column)) continue;
    bool listed = columns_have(sticky, column), only_terminal = column == status && !listed;
    Fields *updated = rule_add(call, rule, FIELD(updated), column);
    field_flag(call, updated, FIELD(is_sticky), listed || only_terminal);
    field_flag(call, updated, FIELD(is_status), only_terminal);
    updates = true;
  }
  field_flag(call, rule->fields, FIELD(updates_any), updates);
}

/* Describes which NULLs an UPDATE takes back. */
static void plan_restoring(Call *call, Rule *rule, Columns ids, Columns sticky,
                           const Column *status) {
  const Table *table = rule->tracking->table;
  bool saves = false, restores = false;
  for (int i = 0; i < table->column_count; i++) {
    const Column *column = &table->columns[i];
    if (!is_content(ids, column)) continue;
    bool listed = columns_have(sticky, column), only_terminal = column == status && !listed;
    if (!listed || column == status) {
      rule_add(call, rule, FIELD(saved), column);
      saves = true;
    }
    if ((listed || only_terminal) && !column->not_null) {
      field_flag(call, rule_add(call, rule, FIELD(sticky), column), FIELD(is_status),
                 only_terminal);
      rule_give_role(call, rule, column, "restored", false);
      restores = true;
    }
  }
  field_flag(call, rule->fields, FIELD(restores), restores && saves);
}

static void plan_one_id_rule(Call *call, Rule *rule) {
  enum { ON_REPEAT, STICKY, STICKY_UPDATES, TERMINAL, PRESERVE };
  Option options[] = {
      [ON_REPEAT] = {.key = "on_repeat"},
      [STICKY] = {.key = "sticky", .kind = OPTION_LIST},
      [STICKY_UPDATES] = {.key = "sticky_updates", .kind = OPTION_FLAG, .flag = true},
      [TERMINAL] = {.key = "terminal", .kind = OPTION_JSON},
      [PRESERVE] = {.key = "preserve", .kind = OPTION_LIST}};
  options_parse(call, rule->options, options, COUNT(options));
  Repeat repeat = read_repeat(call, options[ON_REPEAT].text);
  Columns ids = rule_subject(call, rule);
  rule_limit_id(call, ids);
  Columns sticky = rule_columns(call, rule, options[STICKY].list, "sticky");
  Columns preserved = rule_columns(call, rule, options[PRESERVE].list, "preserve");
  const Column *status =
      rule_read_values(call, rule, &options[TERMINAL], "status", FIELD(terminal_values));
  for (int i = 0; i < sticky.count; i++) refuse_identity(call, rule, ids, sticky.items[i]);
  refuse_identity(call, rule, ids, status);

  rule_add_all(call, rule, FIELD(ids), ids);
  rule_note_rowid(call, rule, ids);
  rule_add(call, rule, FIELD(terminal), status);
  plan_repeat(call, rule, ids, sticky, preserved, status);
  plan_restoring(call, rule, ids, options[STICKY_UPDATES].flag ? sticky : (Columns){0}, status);
  field_flag(call, rule->fields, FIELD(repeat_updates), repeat == REPEAT_UPDATE);
  field_flag(call, rule->fields, FIELD(repeat_ignores), repeat == REPEAT_IGNORE);
  field_flag(call, rule->fields, FIELD(replace_updates),
             repeat == REPEAT_APP && (sticky.count > 0 || preserved.count > 0 || status));
  /* A statement's conflict clause needs a UNIQUE index to act on. */
  rule_want_index(call, rule, ids, repeat == REPEAT_APP);
  rule->fires_first = repeat == REPEAT_IGNORE;
}

static const Mention one_id_mentions[] = {{"sticky", MENTION_LIST, NULL},
                                          {"preserve", MENTION_LIST, NULL},
                                          {"terminal", MENTION_VALUES, "status"},
                                          {0}};

/* A UNIQUE index cannot be made over rows that break it, and none of them may be dropped. */
static void explain_duplicate_ids(Call *call, const Rule *rule) {
  call_forgive(call);
  sqlite3_stmt *rows = rule_violations(call, rule);
  const char *key = rows && query_row(call, rows) ? query_column(call, rows, 0) : "?";
  call_fail(
      call, SQLITE_CONSTRAINT,
      "row %s of \"%s\" shares its id (%s) with another, so on_repeat \"app\" cannot have its "
      "UNIQUE index; merge such rows first, which on_repeat \"update\" lists",
      key, rule->tracking->table->name, rule->subject);
}

const RuleKind *one_id_kind(void) {
  static const RuleKind kind = {
      .name = "one_id",
      .function = {"behalf_one_id", "table, id_columns [, options]", 2, 3, rule_function,
                   SQLITE_DIRECTONLY},
      .triggers = SQL(one_id_triggers),
      .violations = SQL(one_id_violations),
      .mentions = one_id_mentions,
      .plan = plan_one_id_rule,
      .explain_duplicates = explain_duplicate_ids,
  };
  return &kind;
}
