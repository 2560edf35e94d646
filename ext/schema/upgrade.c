#include "schema/upgrade.h"

#include "schema/install.h"
#include "schema/objects.h"

/* The steps of sql/schema/steps.sql, in order, each with the format that it leads to. */
static const struct {
  int format;
  Sql script;
} upgrade_steps[] = {
    {2, SQL(step_1)}, {2, SQL(step_2)}, {2, SQL(step_3)}, {2, SQL(step_4)}, {2, SQL(step_5)},
    {2, SQL(step_6)}, {2, SQL(step_7)}, {2, SQL(step_8)}, {2, SQL(step_9)}, {2, SQL(step_10)},
};

const char *upgrade_steps_text(Call *call) {
  const char *text = "";
  for (size_t i = 0; i < COUNT(upgrade_steps); i++) {
    text = call_printf(call, "%s%s\n", text, template_render(call, upgrade_steps[i].script, NULL));
  }
  return text;
}

static void run_upgrade_step(Call *call, size_t index) {
  savepoint_brace(call);
  query_script(call, template_render(call, upgrade_steps[index].script, NULL));
  savepoint_rearm(call);
  int rc = call->rc;
  if (rc != SQLITE_ERROR && (rc & 0xff) != SQLITE_CONSTRAINT) return;
  call_fail(call, rc, "database \"%s\" cannot be upgraded to format %d, at step %d: %s",
            call->schema, upgrade_steps[index].format, (int)index + 1, call_take_error(call));
}

/* A table holds data, so only a step changes one. What is lost or altered for any other reason
 * stays so, for behalf_check to report. Returns false if an index was left for later. */
static bool revise_objects(Call *call) {
  bool revised = true;
  for (const Object *object = schema_objects(call); object; object = object->next) {
    if (object->state == OBJECT_OUTDATED && strcmp(object->type, "table") != 0) {
      object_replace(call, object);
      if (object_left_for_later(call, object)) revised = false;
    } else if (object->state == OBJECT_ALTERED && revision_adds(call, object->name)) {
      call_error(call,
                 "database \"%s\" cannot be upgraded to format %d, which needs the name %s; rename "
                 "what has it",
                 call->schema, FORMAT, object->name);
    }
  }
  return revised;
}

/* The upgrade needs the working tables and the indexes, and a repair cannot put one back until it
 * is done. An index that cannot be made, as when its table is lost, is left for behalf_check. */
static void restore_needed_objects(Call *call) {
  for (const Object *object = schema_objects(call); object; object = object->next) {
    if (object->state != OBJECT_MISSING || !schema_can_restore(object) || !call_ok(call)) continue;
    bool index = strcmp(object->type, "index") == 0;
    if (index || strcmp(object->type, "table") == 0) object_create(call, object);
    if (index && (call->rc == SQLITE_ERROR || (call->rc & 0xff) == SQLITE_CONSTRAINT)) {
      call_forgive(call);
    }
  }
}

/* Mending the app's tables runs our views and triggers, so a repair cannot leave them for later. */
static int restore_damaged_objects(Call *call) {
  int restored = 0;
  for (const Object *object = schema_objects(call); object; object = object->next) {
    if (!object_is_damaged(object) || !schema_can_restore(object)) continue;
    if (revision_adds(call, object->name)) continue; /* the app has that name */
    object_replace(call, object);
    restored++;
  }
  return restored;
}

/* For the message of an upgrade that fails; NULL if all is sound. A lost table comes first. */
static const char *advice_on_damage(Call *call) {
  const Object *worst = NULL;
  for (const Object *object = schema_objects(call); object; object = object->next) {
    if (!object_is_damaged(object) || revision_adds(call, object->name)) continue;
    if (!worst || (schema_can_restore(worst) && !schema_can_restore(object))) worst = object;
  }
  if (!worst) return NULL;
  return call_printf(
      call, "%s %s is lost or altered; %s", worst->type, worst->name,
      schema_can_restore(worst) ? "run behalf_repair" : "restore the file from a backup");
}

void upgrade_from(Call *call, sqlite3_int64 format, int *restored) {
  Cleanup *mark = call->cleanups;
  const char *advice = advice_on_damage(call);
  if (!query_int(call, SQL(stored_format), ""))
    query_run(call, SQL(write_meta), "ti", "format", format);
  Pieces pieces = parts_evident(call, pieces_present(call));
  for (size_t i = 0; i < COUNT(upgrade_steps) && call_ok(call); i++) {
    if (upgrade_steps[i].format > format) run_upgrade_step(call, i);
  }
  restore_needed_objects(call);
  parts_store(call, pieces);
  if (restored) *restored = restore_damaged_objects(call);
  bool revised = revise_objects(call);
  parts_reset_rows(call, pieces);
  if (format == 1) query_script(call, template_render(call, call->conn->catalog->reread, NULL));
  query_run(call, SQL(write_meta), "tb", "format", FORMAT);
  call->conn->catalog->mend_tables(call);
  if (revised) revision_store(call);
  if (advice && call->rc == SQLITE_ERROR) call_error(call, "%s; %s", call_take_error(call), advice);
  call_unwind(call, mark);
}
