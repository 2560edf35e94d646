#include "rules/rules.h"

#include "capture/capture.h"
#include "capture/definition.h"
#include "capture/rowids.h"
#include "rules/order.h"
#include "rules/verified.h"
#include "schema/table.h"
#include "scope/events.h"
#include "scope/stack.h"

/* Makes the witness list each column that any of the rule's triggers names. It is then always the
 * witness that SQLite blames for a blocked DROP COLUMN. */
static void complete_witness(Call *call, const Rule *rule, const Rename *renames) {
  const char *triggers = template_render_stored(call, rule->kind->triggers, rule->fields);
  for (int i = 0; call_ok(call) && i < rule->tracking->table->column_count; i++) {
    const char *name = rule->tracking->table->columns[i].name;
    if (strstr(triggers, call_printf(call, ".\"%w\"", name)) &&
        !strstr(triggers, call_printf(call, "%Q, NEW.\"%w\"", name, name))) {
      witness_add_renamed(call, rule->fields, name, renames);
    }
  }
}

/* An index that format 1 made keeps its name. SQLite cannot rename an index, nor drop one while the
 * statement that causes an upgrade is reading. */
static Object *index_objects(Call *call, const Rule *rule) {
  field_flag(call, rule->fields, FIELD(keeps_index_name),
             query_int(call, SQL(has_format_one_index), "i", rule->id));
  return objects_inspect(call, SQL(rule_index), rule->fields);
}

Object *rule_objects(Call *call, const Rule *rule, const char *type, const Rename *renames) {
  if (strcmp(type, "index") == 0) return index_objects(call, rule);
  complete_witness(call, rule, renames);
  return objects_inspect(call, rule->kind->triggers, rule->fields);
}

static Names stored_names(Call *call, const Rule *rule, const char *type) {
  return query_names(call, SQL(rule_object_names), "it", rule->id, type);
}

static void drop_objects(Call *call, const Rule *rule, const char *type) {
  for (const Name *name = stored_names(call, rule, type).first; name; name = name->next) {
    object_drop(call, type, name->text);
  }
}

void rule_remove(Call *call, const Rule *rule, const char *table) {
  if (rule->kind->before_removing) rule->kind->before_removing(call, rule, table);
  drop_objects(call, rule, "trigger");
  drop_objects(call, rule, "index");
  rule_delete(call, rule);
  rule_record_event(call, "drop_rule", rule, table);
}

void rule_record_event(Call *call, const char *kind, const Rule *rule, const char *table) {
  event_record(call, kind, table, call_printf(call, "%s (%s)", rule->kind->name, rule->subject));
}

sqlite3_stmt *rule_violations(Call *call, const Rule *rule) {
  Sql name = rule->kind->violations;
  const char *sql = name ? template_render(call, name, rule->fields) : "";
  return *sql ? query_sql(call, sql) : NULL;
}

static bool is_in_place(Call *call, const Rule *rule, const char *type) {
  const Object *objects = rule_objects(call, rule, type, NULL);
  return objects_intact(objects) && objects_cover(objects, stored_names(call, rule, type));
}

static void create_objects(Call *call, const Rule *rule, const char *type) {
  drop_objects(call, rule, type);
  for (const Object *object = rule_objects(call, rule, type, NULL); object; object = object->next) {
    object_create(call, object);
  }
}

/* If any rule's triggers need making, all are made, so that their order is the same each time. */
static bool apply_triggers(Call *call, const Rule *rules) {
  const Rule *stale = rules;
  while (stale && is_in_place(call, stale, "trigger")) stale = stale->next;
  for (int pass = 0; stale && pass < 2; pass++) {
    for (const Rule *rule = rules; rule; rule = rule->next) {
      if (rule->fires_first == (pass == 1)) create_objects(call, rule, "trigger");
    }
  }
  return stale != NULL;
}

/* A stored rule that cannot be planned has outlived a column, or a key. */
static void explain_misfit(Call *call, const Rule *rule, const char *table) {
  if (call->rc != SQLITE_ERROR) return;
  const char *cause = call_take_error(call);
  call_error(
      call, "behalf_%s on (%s) cannot hold: %s, or run SELECT behalf_drop_rule('%q.%q', %Q, %Q)",
      rule->kind->name, rule->subject, cause, call->schema, table, rule->kind->name, rule->subject);
}

bool rules_skip_fault(Call *call, JsonList *skipped, const char *table) {
  bool skippable = call->rc == SQLITE_ERROR || (call->rc & 0xff) == SQLITE_CONSTRAINT;
  if (!skipped || !skippable) return false;
  json_list_add_skipped(call, skipped, table, call_take_error(call));
  return true;
}

/* Stores a rule as it now applies, and makes its index. Returns whether either changed. */
static bool prepare_rule(Call *call, Tracking *tracking, Rule *rule) {
  rule_plan(call, rule, tracking);
  explain_misfit(call, rule, tracking->table->name);
  bool changed = rule_save(call, rule);
  if (is_in_place(call, rule, "index")) return changed;
  create_objects(call, rule, "index");
  if ((call->rc & 0xff) == SQLITE_CONSTRAINT && rule->kind->explain_duplicates) {
    rule->kind->explain_duplicates(call, rule);
  }
  return call_ok(call);
}

/* Stores the rules and makes their indexes first, because the triggers that record the table depend
 * on both. A rule that is skipped is taken out of the list. */
static bool prepare_table(Call *call, Tracking *tracking, Rule **rules, JsonList *skipped) {
  bool changed = false;
  for (Rule **link = rules; *link && call_ok(call);) {
    changed |= prepare_rule(call, tracking, *link);
    if (rules_skip_fault(call, skipped, tracking->table->name)) {
      *link = (*link)->next;
    } else {
      link = &(*link)->next;
    }
  }
  index_load_all(call, tracking->table);
  registry_load_rules(call, tracking);
  return changed;
}

static bool need_history(const Rule *rules) {
  while (rules && !rules->kind->tracks) rules = rules->next;
  return rules != NULL;
}

Tracking *rules_open_table(Call *call, const char *table, const Settings *settings) {
  Tracking *tracking = registry_open(call, table);
  verified_read(call, tracking);
  settings_apply(call, settings, tracking);
  if (tracking && (tracking->tracked || need_history(rules_load(call, table)))) {
    settings_refuse_exposure(call, settings, tracking);
  }
  return tracking;
}

static int count_rules(const Rule *rules) {
  int count = 0;
  for (; rules; rules = rules->next) count++;
  return count;
}

static bool needs_no_work(Call *call, const Tracking *tracking, Recording recording) {
  if (!tracking->verified || recording == COMPARE_ROWS) return false;
  if (!tracking->tracked) return recording == KEEP_RECORDING;
  return !registry_unplaced_column(tracking) && !rowids_in_doubt(call, tracking);
}

/* This mends rows, so it is due even if the triggers are verified. */
static void finish_rules(Call *call, Tracking *tracking, Rule *rules) {
  for (Rule *rule = rules; rule; rule = rule->next) {
    if (!rule->kind->mend_rows) continue;
    if (!rule->fields) rule_plan(call, rule, tracking);
    const char *script = template_render(call, rule->kind->mend_rows, rule->fields);
    Cleanup *mark = call->cleanups;
    scopes_begin_upkeep(call);
    query_script(call, script);
    call_unwind(call, mark);
  }
}

Outcome rules_apply(Call *call, Tracking *tracking, Recording recording, JsonList *skipped) {
  Outcome outcome = {0};
  if (!call_ok(call)) return outcome;
  Rule *rules = tracking->ruled ? rules_load(call, tracking->table->name) : NULL;
  if (needs_no_work(call, tracking, recording)) {
    finish_rules(call, tracking, rules);
    return outcome;
  }
  int declared = count_rules(rules);
  bool changed = rules && prepare_table(call, tracking, &rules, skipped);
  bool complete = count_rules(rules) == declared;

  bool track = tracking->tracked || recording == START_RECORDING || need_history(rules);
  if (track) outcome = capture_start(call, tracking, recording == COMPARE_ROWS);
  if (track && !tracking->tracked && recording != START_RECORDING) {
    event_record(call, "track", tracking->table->name, NULL);
  }

  /* The plans are made again, now that the table has its id in the log. */
  for (Rule *rule = rules; rule; rule = rule->next) rule_plan(call, rule, tracking);
  changed |= apply_triggers(call, rules);
  finish_rules(call, tracking, rules);
  if (!order_is_right(call, tracking)) {
    order_restore(call, tracking);
    changed = true;
  }
  if (track) definition_keep(call, tracking->table->name);
  if (complete) verified_write(call, tracking->table);
  outcome.changed |= changed;
  return outcome;
}

Outcome rules_refresh(Call *call, const char *table, Recording recording) {
  Cleanup *mark = call->cleanups;
  Tracking *tracking = rules_open_table(call, table, NULL);
  Outcome outcome = rules_apply(call, tracking, recording, NULL);
  call_unwind(call, mark);
  return outcome;
}
