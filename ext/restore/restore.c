#include "restore/restore.h"

#include "capture/capture.h"
#include "capture/definition.h"
#include "rules/rules.h"
#include "schema/install.h"
#include "scope/events.h"
#include "undo/undo.h"

/* Makes a dropped table anew and tracks it, which logs a delete for each row that it had. The
 * restore then takes those back like any others. */
static Recreation recreate_table(Call *call, sqlite3_int64 table_id, const char *table) {
  Recreation recreation = definition_create(call, table_id, table);
  rules_refresh(call, table, START_RECORDING);
  event_record(call, "track", table, NULL);
  return recreation;
}

/* Returns the undo's `result`, with the names of all that was made. */
static const char *finish_recreation(Call *call, Recreation *recreation, const char *result,
                                     bool dry_run) {
  definition_add_triggers(call, recreation);
  rules_refresh(call, recreation->table, KEEP_RECORDING);
  if (dry_run) query_run(call, SQL(rollback_recreation), "");
  return undo_result_with(call, result, "created", json_of_names(call, recreation->made));
}

/* An undo checks only the tables that it has changes in, and a restore may find none. */
static void require_current_history(Call *call, const Subject *subject, const char *table) {
  if (subject->tracking) table = subject->tracking->table->name;
  if (!subject->tracked || !subject->tracking || capture_is_behind(call, subject->tracking)) {
    call_error(call, "history is behind table \"%s\"; call behalf_track(%Q) first", table, table);
  }
}

static sqlite3_value *key_to_restore(Call *call, const Subject *subject, const Option *given) {
  if (!given->given) return NULL;
  sqlite3_value *key =
      given->value ? key_resolve(call, subject->keys, given->value, KEY_OF_ANY_ROW) : NULL;
  if (!key || !query_int(call, SQL(key_has_past), "iv", subject->table_id, key)) {
    call_error(call, "row %!.200s of \"%s\" is not in history; check its key",
               given->value ? value_quoted(call, given->value) : "NULL",
               subject->tracking->table->name);
  }
  return key;
}

/* Reads the point, or the filter that stands in its place. Returns how the record is to say it. */
static const char *read_extent(Call *call, Restore *restore, sqlite3_value *point) {
  const char *text =
      sqlite3_value_type(point) == SQLITE_TEXT ? optional_text(call, point, "the point") : NULL;
  if (!text || !is_json_object(call, text)) {
    restore->point = restore_point(call, restore->subject->table_id, point);
    return call_printf(call, "to seq %lld", restore->point);
  }
  if (!restore->subject->tracking)
    call_error(call, "no filter matches the dropping of a table; give a point, such as 'now'");
  Target filter = {.id = text, .schema = call->schema};
  restore->filter = undo_read_filter(call, &filter);
  restore->matches = matches_of_filter(call, restore->filter, true);
  restore->point = restore->matches.count ? restore->matches.all[0].seq - 1 : newest_seq(call);
  return call_printf(call, "matching %s", filter.id);
}

static void restore_function(Call *call, const Args *args) {
  enum { KEY = UNDO_OPTIONS, CHILDREN };
  Option options[] = {[KEY] = {.key = "key", .kind = OPTION_VALUE},
                      [CHILDREN] = {.key = "children", .kind = OPTION_FLAG}};
  const char *given = required_text(call, arg_value(args, 0), "the table");
  sqlite3_value *point = arg_value(args, 1);
  Undo undo = undo_read_options(call, arg_value(args, 2), options, COUNT(options));

  schema_begin_write_if_alone(call);
  const Subject *subject = subject_open(call, given);
  if (!subject) return;
  schema_begin_write(call);
  const char *table = query_text(call, SQL(name_of_table), "i", subject->table_id);
  if (query_text(call, SQL(spared_table), "i", subject->table_id)) {
    call_error(call, "table \"%s\" is tracked with \"undo\":false; lift that first", table);
  }
  Restore restore = {.subject = subject, .children = options[CHILDREN].flag};
  const char *extent = read_extent(call, &restore, point);
  if (!restore.filter) undo.others_until = newest_seq(call);
  Recreation recreation = {0};
  if (!subject->tracking) {
    query_run(call, SQL(savepoint_recreation), "");
    recreation = recreate_table(call, subject->table_id, table);
    subject = subject_open(call, given);
  }
  if (subject) require_current_history(call, subject, table);
  if (!subject || !call_ok(call)) return;

  restore.subject = subject;
  restore.key = key_to_restore(call, subject, &options[KEY]);
  undo.target =
      (Target){.kind = "restore",
               .id = call_printf(call, "%s%s %s", restore.key ? "a row of " : "", table, extent)};
  undo.changes = restore_changes(call, &restore, point);
  undo.is_listed = true;
  const char *result = undo_run(call, &undo);
  if (restore.filter) result = undo_result_with_calls(call, result, &restore.filter->target);
  if (recreation.table) result = finish_recreation(call, &recreation, result, undo.dry_run);
  return_text(args, result);
}

void restore_register(Call *call) {
  static const Function restore = {"behalf_restore", "table, point [, options]", 2, 3,
                                   restore_function, SQLITE_DIRECTONLY};
  functions_register(call, &restore, 1);
}
