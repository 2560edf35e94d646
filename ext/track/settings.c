#include "track/settings.h"

#include <string.h>

#include "base/query.h"

/* Whether `listed` is "column" or "table.column". */
static bool names_column(const char *listed, const char *table, const char *column) {
  size_t length = strlen(table);
  return sqlite3_stricmp(listed, column) == 0 ||
         (sqlite3_strnicmp(listed, table, (int)length) == 0 && listed[length] == '.' &&
          sqlite3_stricmp(listed + length + 1, column) == 0);
}

static bool is_listed(const Option *option, const Table *table, const Column *column) {
  for (const Name *name = option->list.first; name; name = name->next) {
    if (names_column(name->text, table->name, column->name)) return true;
  }
  return false;
}

/* Whether the call gives this table's whole list for a treatment. */
static bool restates(const Settings *settings, Treatment treatment) {
  return settings && !settings->all_tables && treatment != RECORD &&
         settings->lists[treatment]->given;
}

static void choose_treatment(Call *call, const Settings *settings, Tracking *tracking, int index) {
  const Table *table = tracking->table;
  const Column *column = &table->columns[index];
  Treatment *treatment = &tracking->places[index].treatment;
  bool masked = settings && is_listed(settings->lists[MASK], table, column);
  bool excluded = settings && is_listed(settings->lists[EXCLUDE], table, column);
  if (masked && excluded) {
    call_fail(call, SQLITE_ERROR, "column \"%s\" of \"%s\" is in both mask and exclude; choose one",
              column->name, table->name);
  } else if (masked || excluded) {
    *treatment = masked ? MASK : EXCLUDE;
  } else if (restates(settings, *treatment)) {
    *treatment = RECORD;
  }

  if (*treatment != RECORD && column->key_position) {
    call_fail(call, SQLITE_ERROR,
              "column \"%s\" is in the primary key of \"%s\", by which history knows a row; it "
              "cannot be in %s",
              column->name, table->name, treatment_names[*treatment]);
  } else if (masked && column->generated) {
    call_fail(
        call, SQLITE_ERROR,
        "column \"%s\" of \"%s\" is generated, and is never recorded; mask what it is made from",
        column->name, table->name);
  }
}

/* A hidden column that is gone, beside one that is new, may be the same secret under a new name. */
static void refuse_silent_exposure(Call *call, const Settings *settings, const Tracking *tracking) {
  const Column *added = NULL;
  for (int i = 0; i < tracking->table->column_count; i++) {
    const Place *place = &tracking->places[i];
    const Column *column = &tracking->table->columns[i];
    if (!place->open && place->treatment == RECORD && !column->generated) added = column;
  }
  for (Treatment treatment = MASK; added && treatment < TREATMENTS; treatment++) {
    const Place *lost = registry_lost_place(tracking, treatment);
    if (!lost || restates(settings, treatment)) continue;
    call_fail(call, SQLITE_ERROR,
              "column \"%s\" of \"%s\" was in %s and is gone, and \"%s\" is new; call "
              "behalf_track(%Q) with the option \"%s\" to say what stays hidden",
              lost->name, tracking->table->name, treatment_names[treatment], added->name,
              tracking->table->name, treatment_names[treatment]);
  }
}

void settings_apply(Call *call, const Settings *settings, Tracking *tracking) {
  if (!call_ok(call)) return;
  for (int i = 0; i < tracking->table->column_count; i++) {
    choose_treatment(call, settings, tracking, i);
  }
  refuse_silent_exposure(call, settings, tracking);
  if (settings && settings->require_actor->given) {
    tracking->require_actor = settings->require_actor->flag;
  }
}

static bool is_column_of(Call *call, const char *listed, const char *table) {
  Cleanup *mark = call->cleanups;
  Names columns = names_from_rows(call, query(call, "table_columns", "tt", call->schema, table));
  const Name *column = columns.first;
  while (column && !names_column(listed, table, column->text)) column = column->next;
  bool found = column != NULL;
  call_unwind(call, mark);
  return found;
}

void settings_check_names(Call *call, const Settings *settings, Names tables) {
  for (Treatment treatment = MASK; treatment < TREATMENTS; treatment++) {
    for (const Name *name = settings->lists[treatment]->list.first; name; name = name->next) {
      const Name *table = tables.first;
      while (table && !is_column_of(call, name->text, table->text)) table = table->next;
      if (table) continue;
      const char *where = settings->all_tables || !tables.first
                              ? "any table to be tracked"
                              : call_printf(call, "\"%s\"", tables.first->text);
      call_fail(call, SQLITE_ERROR, "%s names \"%s\", which is no column of %s; check its name",
                treatment_names[treatment], name->text, where);
    }
  }
}
