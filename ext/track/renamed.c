#include "track/track.h"

#include "rules/renames.h"
#include "schema/table.h"

/* The members of a JSON object, each as a rename from its key to its value, which has that type. */
static Rename *renames_in_json(Call *call, const Option *option, const char *json, const char *type,
                               const char *example) {
  enum { KEY, VALUE, TYPE };
  Rename *list = NULL;
  bool sound = sqlite3_stricmp(query_text(call, SQL(json_kind), "t", json), "object") == 0;
  sqlite3_stmt *stmt = sound ? query(call, SQL(json_members), "t", json) : NULL;
  while (stmt && query_row(call, stmt)) {
    sound &= sqlite3_stricmp(query_column(call, stmt, TYPE), type) == 0;
    const char *key = query_column(call, stmt, KEY);
    rename_add(call, &list, key, query_column(call, stmt, VALUE));
  }
  if (!sound) {
    call_error(call, "option \"%s\" is malformed; give it as %s", option->key, example);
  }
  return call_ok(call) ? list : NULL;
}

/* What there is to know of one of a rename's names. */
typedef struct NameStatus {
  bool exists, known;
} NameStatus;

/* `table` is NULL for the name of a table. A table that has only rules has no list of its former
 * columns, so any column's name counts as known there. */
static NameStatus status_of_name(Call *call, const Table *table, const char *name) {
  if (!table)
    return (NameStatus){table_exists(call, name), query_int(call, SQL(is_known_table), "t", name)};
  return (NameStatus){table_column(table, name) != NULL,
                      !query_int(call, SQL(registered_table), "t", table->name) ||
                          query_int(call, SQL(is_known_column), "tt", table->name, name)};
}

/* The renames that lead from a name in this file's history to a name in its schema. A rename that
 * the file has had already is left out, since something else may have the old name by now. */
static Rename *renames_of_this_file(Call *call, const Table *table, const Rename *renames) {
  Rename *kept = NULL;
  for (const Rename *rename = renames; rename; rename = rename->next) {
    if (status_of_name(call, table, rename->from).known &&
        status_of_name(call, table, rename->to).exists &&
        !query_int(call, SQL(has_had_rename), "ttt", table ? table->name : NULL, rename->from,
                   rename->to)) {
      rename_add(call, &kept, rename->from, rename->to);
    }
  }
  return kept;
}

/* Returns the renames that are still to be made. */
static Rename *check_renames(Call *call, const Option *option, const Table *table,
                             const Rename *renames, Fit fit) {
  Rename *pending = NULL;
  if (fit != FIT_EXACT) renames = renames_of_this_file(call, table, renames);
  for (const Rename *rename = renames; rename; rename = rename->next) {
    NameStatus from = status_of_name(call, table, rename->from),
               to = status_of_name(call, table, rename->to);
    const char *fault = NULL;
    if (!to.exists) {
      fault = "nothing has the new name";
    } else if (rename_count_givers(renames, rename->to) > 1) {
      fault = "the new name is given twice";
    } else if (from.exists && rename_count_givers(renames, rename->from) == 0) {
      fault = "the old name is still in use";
    } else if (!from.known && !to.known) {
      fault = "history does not have the old name";
    }
    if (fault && fit == FIT_PARTIAL) continue;
    if (fault) {
      call_error(call, "%s has \"%!.300s\" as \"%!.300s\"%s, but %s; check the names", option->key,
                 rename->from, rename->to,
                 table ? call_printf(call, " in \"%s\"", table->name) : "", fault);
    }
    if (from.known) rename_add(call, &pending, rename->from, rename->to);
  }
  return pending;
}

static Rename *told_tables(Call *call, const Option *tables) {
  return tables->text ? renames_in_json(call, tables, tables->text, "text", "{\"old\":\"new\"}")
                      : NULL;
}

/* With no `group`, the option's tables, each as a rename to its group. Otherwise that group's
 * columns. */
static Rename *told_columns(Call *call, const Option *columns, const Rename *group) {
  if (!columns->text) return NULL;
  return renames_in_json(call, columns, group ? group->to : columns->text,
                         group ? "text" : "object", "{\"table\":{\"old\":\"new\"}}");
}

void renamed_check_form(Call *call, const Option *tables, const Option *columns, Fit fit) {
  told_tables(call, tables);
  for (const Rename *group = told_columns(call, columns, NULL); group; group = group->next) {
    if (fit == FIT_EXACT) table_load(call, group->from);
    told_columns(call, columns, group);
  }
}

void renamed_apply(Call *call, const Option *tables, const Option *columns, Fit fit) {
  Cleanup *mark = call->cleanups;
  renames_of_tables(call, check_renames(call, tables, NULL, told_tables(call, tables), fit));
  for (const Rename *group = told_columns(call, columns, NULL); group; group = group->next) {
    if (fit != FIT_EXACT && !table_exists(call, group->from)) continue;
    const Table *table = table_load(call, group->from);
    const Rename *renames = told_columns(call, columns, group);
    if (!table) continue;
    renames_of_columns(call, table->name, check_renames(call, columns, table, renames, fit));
  }
  call_unwind(call, mark);
}
