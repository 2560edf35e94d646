/* The fields of the triggers that hold actors to their grants, and keeping those triggers current.
 */
#include "guard/guard.h"

#include "capture/describe.h"
#include "guard/condition.h"
#include "schema/expression.h"
#include "schema/objects.h"

enum { FEW_ACTORS = 4 }; /* see the phrase case_of_actor */

static const char *in_text(Call *call, const char *text) {
  return call_printf(call, "%q", text);
}

/* What every refusal under the grant says. Returns `fields`. */
static Fields *describe_refusal(Call *call, Fields *fields, const Grant *first,
                                const Grant *grant) {
  field_text(call, fields, FIELD(actor_in_text), in_text(call, grant->actor));
  field_text(call, fields, FIELD(tables_in_text), in_text(call, grant_tables(call, first, grant)));
  field_text(call, fields, FIELD(allowance), in_text(call, grant_allowance(call, first, grant)));
  return fields;
}

static void describe_withheld_ops(Call *call, Fields *fields, const Grant *grant) {
  static const struct {
    const char *name;
    Op op;
  } kinds[] = {
      {"insert", OP_INSERT}, {"update", OP_UPDATE}, {"update", OP_REWRITE}, {"delete", OP_DELETE}};
  Names ops = {0}, entries = {0};
  for (size_t i = 0; i < COUNT(kinds); i++) {
    if (names_have(grant->ops, kinds[i].name)) continue;
    if (!names_have(ops, kinds[i].name)) names_add(call, &ops, kinds[i].name);
    names_add(call, &entries, call_printf(call, "%d", kinds[i].op));
  }
  field_text(call, fields, FIELD(withheld), ops.first ? names_either(call, ops) : NULL);
  field_text(call, fields, FIELD(withheld_entries), names_join(call, entries, "%s"));
}

static void describe_grant(Call *call, Fields *fields, const Grant *first, const Grant *grant) {
  describe_refusal(call, fields, first, grant);
  describe_withheld_ops(call, fields, grant);
  field_int(call, fields, FIELD(grant_id), grant->id);
  field_flag(call, fields, FIELD(ops), grant->ops.first);
  field_flag(call, fields, FIELD(approval), grant->approval);
  field_text(call, fields, FIELD(max_rows), grant->max_rows);
  if (grant->table_id != ANY_OTHER_TABLE) field_int(call, fields, FIELD(table_id), grant->table_id);
  field_flag(call, fields, FIELD(limits_columns), grant->columns.first);
  if (grant->columns.first) {
    describe_chosen_cells(call, fields, registry_places(call, grant->table_id, grant->table),
                          grant->columns);
  }
}

static void describe_actor_count(Call *call, Fields *fields, const Grant *first) {
  int count = 0;
  for (; first; first = grants_next_actor(first)) count++;
  field_flag(call, fields, FIELD(few_actors), count <= FEW_ACTORS);
}

/* The piece is also rendered for a file that lacks it, or has a damaged one. */
const Fields *grants_describe(Call *call) {
  if (!call_ok(call)) return NULL;
  const Grant *all = grants_load(call);
  if (call->rc == SQLITE_ERROR) call_forgive(call);
  Fields *fields = fields_new(call);
  field_flag(call, fields, FIELD(has_grantees), all);
  describe_actor_count(call, fields, all);
  for (const Grant *first = all, *end; first; first = end) {
    Fields *actor = fields_add(call, fields, FIELD(actors));
    field_text(call, actor, FIELD(actor_in_text), in_text(call, first->actor));
    end = grants_next_actor(first);
    for (const Grant *grant = first; grant != end; grant = grant->next) {
      describe_grant(call, fields_add(call, actor, FIELD(grants)), first, grant);
      if (grant->max_rows) field_flag(call, fields, FIELD(has_budgets), true);
    }
  }
  return fields;
}

void grants_refresh(Call *call) {
  Cleanup *mark = call->cleanups;
  const Object *objects = objects_inspect(call, SQL(budgets_schema), grants_describe(call));
  for (const Object *object = objects; object; object = object->next) {
    if (strcmp(object->type, "trigger") == 0 && object->state != OBJECT_INTACT)
      object_replace(call, object);
  }
  call_unwind(call, mark);
}

/* An update that assigns none of the columns which the conditions read cannot take a row outside
 * them. */
static void describe_inputs(Call *call, Fields *fields, const Tracking *tracking,
                            const char *conditions) {
  bool reads_all = expression_mentions(conditions, "SELECT") ||
                   expression_mentions(conditions, tracking->table->name);
  for (int i = 0; i < tracking->table->column_count; i++) {
    const Column *column = &tracking->table->columns[i];
    if (!column->key_position && !expression_mentions(conditions, column->name)) continue;
    reads_all |= column->generated;
    field_identifier(call, fields_add(call, fields, FIELD(condition_inputs)), FIELD(name),
                     column->name);
  }
  field_flag(call, fields, FIELD(reads_all), reads_all);
}

/* The log has nothing of an excluded column. Under a grant that does not cover one, it is refused
 * on the table. */
static void describe_excluded(Call *call, Fields *fields, const Tracking *tracking,
                              const Grant *first, const Grant *grant) {
  Fields *withholder = NULL;
  for (int i = 0; i < tracking->table->column_count; i++) {
    const Column *column = &tracking->table->columns[i];
    bool covered = grant_lets_update(grant, column->name);
    if (tracking->places[i].treatment != TREAT_EXCLUDE || (covered && !grant->approval)) continue;
    if (!withholder)
      withholder =
          describe_refusal(call, fields_add(call, fields, FIELD(withholders)), first, grant);
    Fields *withheld = describe_column(call, fields_add(call, withholder, FIELD(withheld_columns)),
                                       tracking, column);
    field_flag(call, withheld, FIELD(awaits_approval), covered);
    field_flag(call, fields, FIELD(withholds_excluded), true);
  }
}

const char *grants_table_triggers(Call *call, const Tracking *tracking, Fields *description) {
  const Table *table = tracking->table;
  Names conditions = {0};
  const Grant *all = grants_load(call);
  describe_actor_count(call, description, all);
  for (const Grant *first = all; first; first = grants_next_actor(first)) {
    const Grant *grant = grant_covering(first, tracking->id);
    describe_excluded(call, description, tracking, first, grant);
    if (table->rowid && !table->rowid_is_apart && names_have(grant->ops, "insert")) {
      field_flag(call, description, FIELD(notes_keys), true);
    }
    if (!grant->condition) continue;
    Fields *item =
        describe_refusal(call, fields_add(call, description, FIELD(conditions)), first, grant);
    field_text(call, item, FIELD(condition), condition_for_trigger(call, grant, table));
    names_add(call, &conditions, grant->condition);
  }
  field_flag(call, description, FIELD(has_conditions), conditions.first);
  describe_inputs(call, description, tracking, names_join(call, conditions, "%s\n"));
  for (int i = 0; i < table->column_count; i++) {
    if (tracking->places[i].treatment != TREAT_EXCLUDE) continue;
    field_identifier(call, fields_add(call, description, FIELD(excluded_columns)), FIELD(name),
                     table->columns[i].name);
  }
  return template_render_stored(call, SQL(table_grant_triggers), description);
}

void grants_follow_rename(Call *call, const char *table, const Rename *rename) {
  Cleanup *mark = call->cleanups;
  sqlite3_int64 table_id = table ? query_int(call, SQL(id_of_registered), "t", table) : 0;
  for (const Grant *grant = grants_load(call); grant; grant = grant->next) {
    for (Name *column = grant->columns.first; column && grant->table_id == table_id;
         column = column->next) {
      if (sqlite3_stricmp(column->text, rename->from) == 0) column->text = rename->to;
    }
    query_run(call, SQL(reword_grant), "itt", grant->id,
              grant->columns.first ? json_of_names(call, grant->columns) : NULL,
              grant->condition ? condition_reword(call, grant, table, rename) : NULL);
  }
  if (table)
    query_run(call, SQL(rename_proposed_column), "itt", table_id, rename->from, rename->to);
  grants_refresh(call);
  call_unwind(call, mark);
}
