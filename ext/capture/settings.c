#include "capture/capture.h"

#include "capture/hidden.h"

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
  return settings && !settings->all_tables && treatment != TREAT_RECORD &&
         settings->lists[treatment]->given;
}

static void choose_treatment(Call *call, const Settings *settings, Tracking *tracking, int index) {
  const Table *table = tracking->table;
  const Column *column = &table->columns[index];
  Treatment *treatment = &tracking->places[index].treatment;
  bool masked = settings && is_listed(settings->lists[TREAT_MASK], table, column);
  bool excluded = settings && is_listed(settings->lists[TREAT_EXCLUDE], table, column);
  if (masked && excluded) {
    call_error(call, "column \"%s\" of \"%s\" is in both mask and exclude; choose one",
               column->name, table->name);
  } else if (masked || excluded) {
    *treatment = masked ? TREAT_MASK : TREAT_EXCLUDE;
  } else if (restates(settings, *treatment)) {
    *treatment = TREAT_RECORD;
  }

  if (*treatment != TREAT_RECORD && column->key_position) {
    call_error(call,
               "column \"%s\" is in the primary key of \"%s\", by which history knows a row; it "
               "cannot be in %s",
               column->name, table->name, treatment_name(*treatment));
  } else if (masked && column->generated) {
    call_error(
        call,
        "column \"%s\" of \"%s\" is generated, and is never recorded; mask what it is made from",
        column->name, table->name);
  }
}

/* A column that is hidden later, or that a migration puts in the key, stops being streamed. */
static void choose_streaming(Call *call, const Settings *settings, Tracking *tracking, int index) {
  const Table *table = tracking->table;
  const Column *column = &table->columns[index];
  Place *place = &tracking->places[index];
  const Option *option = settings ? settings->streamed : NULL;
  bool listed = option && is_listed(option, table, column);
  bool restated = option && option->given && !settings->all_tables;
  const char *obstacle = column->key_position               ? "in the primary key"
                         : column->generated                ? "generated"
                         : place->treatment != TREAT_RECORD ? "hidden"
                                                            : NULL;
  if (listed && obstacle) {
    call_error(call, "column \"%s\" of \"%s\" is %s; leave it out of streamed", column->name,
               table->name, obstacle);
  }
  bool streamed = !obstacle && (listed || (place->streamed && !restated));
  if (streamed != place->streamed) tracking->verified = false;
  place->streamed = streamed;
}

static bool is_newly_recorded(const Tracking *tracking, int index) {
  const Place *place = &tracking->places[index];
  return !place->open && place->treatment == TREAT_RECORD &&
         !tracking->table->columns[index].generated;
}

static void refuse_exposure(Call *call, const Settings *settings, const Tracking *tracking,
                            const Place *hidden, const char *fate, const Column *added) {
  const char *table = tracking->table->name, *option = treatment_name(hidden->treatment);
  const char *remedy =
      settings && settings->remedy
          ? settings->remedy
          : call_printf(call,
                        "call behalf_track(%Q) with the option \"%s\" to say what stays hidden",
                        table, option);
  call_error(call, "column \"%s\" of \"%s\" was in %s and %s, and \"%s\" is new; %s", hidden->name,
             table, option, fate, added->name, remedy);
}

/* A hidden column that is gone, beside one that is new, may be the same secret under a new name. */
static void refuse_renamed_secret(Call *call, const Settings *settings, const Tracking *tracking) {
  const Column *added = NULL;
  for (int i = 0; i < tracking->table->column_count; i++) {
    if (is_newly_recorded(tracking, i)) added = &tracking->table->columns[i];
  }
  for (Treatment treatment = TREAT_MASK; added && treatment < TREATMENTS; treatment++) {
    const Place *lost = registry_lost_place(tracking, treatment);
    if (lost && !restates(settings, treatment)) {
      refuse_exposure(call, settings, tracking, lost, "is gone", added);
    }
  }
}

/* How many of the registry's columns have a name that the table no longer has. */
static int count_lost_names(const Tracking *tracking) {
  int lost = 0;
  for (const Place *place = tracking->registered; place; place = place->next) lost += place->open;
  for (int i = 0; i < tracking->table->column_count; i++) lost -= tracking->places[i].open;
  return lost;
}

/* A new column may also be a renamed secret if it stands before a hidden one, and no name that the
 * table has lost accounts for it. ALTER TABLE adds columns only at the end. So that order means
 * that the secret was renamed, and that an added column then took its old name. */
static void refuse_displaced_secret(Call *call, const Settings *settings,
                                    const Tracking *tracking) {
  int renames = count_lost_names(tracking);
  const Column *added = NULL, *suspect = NULL;
  const Place *hidden = NULL;
  for (int i = 0; i < tracking->table->column_count; i++) {
    const Place *place = &tracking->places[i];
    if (is_newly_recorded(tracking, i)) {
      if (--renames < 0) added = &tracking->table->columns[i];
    } else if (added && place->open && place->treatment != TREAT_RECORD &&
               !restates(settings, place->treatment)) {
      hidden = place;
      suspect = added;
    }
  }
  if (!hidden) return;
  bool rebuilt = tracking->tracked && !capture_trigger_names(call, tracking->id).first;
  if (!rebuilt) refuse_exposure(call, settings, tracking, hidden, "may have been renamed", suspect);
}

/* Half a migration may have put a secret in a column that the other half renames or drops. */
static void refuse_secret_in_transit(Call *call, const Settings *settings,
                                     const Tracking *tracking) {
  bool has_secret = settings->lists[TREAT_MASK]->given || settings->lists[TREAT_EXCLUDE]->given;
  const Column *added = NULL;
  for (int i = 0; i < tracking->table->column_count; i++) {
    has_secret |= tracking->places[i].treatment != TREAT_RECORD;
    if (is_newly_recorded(tracking, i)) added = &tracking->table->columns[i];
  }
  if (!has_secret || !added) return;
  call_error(call, "column \"%s\" of \"%s\" is new, and may hold a secret; finish the migration",
             added->name, tracking->table->name);
}

void settings_refuse_exposure(Call *call, const Settings *settings, const Tracking *tracking) {
  if (!call_ok(call)) return;
  refuse_renamed_secret(call, settings, tracking);
  refuse_displaced_secret(call, settings, tracking);
  if (settings && settings->partial) refuse_secret_in_transit(call, settings, tracking);
}

static void choose_flag(Tracking *tracking, bool *flag, const Option *option) {
  if (!option || !option->given || *flag == option->flag) return;
  *flag = option->flag;
  tracking->verified = false;
}

void settings_apply(Call *call, const Settings *settings, Tracking *tracking) {
  if (!call_ok(call)) return;
  hidden_inherit(call, tracking);
  for (int i = 0; i < tracking->table->column_count; i++) {
    choose_treatment(call, settings, tracking, i);
    choose_streaming(call, settings, tracking, i);
  }
  if (!settings) return;
  choose_flag(tracking, &tracking->require_actor, settings->require_actor);
  choose_flag(tracking, &tracking->erase_deleted, settings->erase_deleted);
}

static bool is_column_of(Call *call, const char *listed, const char *table) {
  Cleanup *mark = call->cleanups;
  Names columns = query_names(call, SQL(table_columns), "tt", call->schema, table);
  const Name *column = columns.first;
  while (column && !names_column(listed, table, column->text)) column = column->next;
  bool found = column != NULL;
  call_unwind(call, mark);
  return found;
}

static void check_list(Call *call, const Settings *settings, const Option *list, Names tables) {
  for (const Name *name = list ? list->list.first : NULL; name; name = name->next) {
    const Name *table = tables.first;
    while (table && !is_column_of(call, name->text, table->text)) table = table->next;
    if (table) continue;
    const char *where = settings->all_tables || !tables.first
                            ? "any table to be tracked"
                            : call_printf(call, "\"%s\"", tables.first->text);
    call_error(call, "%s names \"%s\", which is no column of %s; check its name", list->key,
               name->text, where);
  }
}

void settings_check_names(Call *call, const Settings *settings, Names tables) {
  check_list(call, settings, settings->lists[TREAT_MASK], tables);
  check_list(call, settings, settings->lists[TREAT_EXCLUDE], tables);
  check_list(call, settings, settings->streamed, tables);
}
