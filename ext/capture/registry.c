#include "capture/registry.h"

#include <stdint.h>

#include "schema/install.h"
#include "scope/events.h"
#include "scope/stack.h"

enum { MAX_PART = 100000 };

const char *treatment_name(Treatment treatment) {
  static const char *const names[TREATMENTS] = {"record", "mask", "exclude"};
  return names[treatment];
}

enum { TABLE_ID, TABLE_TRACKED, TABLE_REQUIRES_ACTOR, TABLE_ERASES_DELETED, TABLE_NAME };

/* A table's id is part of its triggers' names, where a minus sign cannot stand. SQLite gives a new
 * row an id below 1 only if the other rows have such ids. */
static sqlite3_int64 checked_table_id(Call *call, sqlite3_int64 id, const char *name) {
  if (id < 1) {
    call_fail(
        call, SQLITE_CORRUPT,
        "behalf_tables is damaged, and gives table \"%s\" the id %lld; restore the file from a "
        "backup",
        name, id);
  }
  return id;
}

/* The table's row in behalf_tables, under its present name or the one that it had before. */
static sqlite3_stmt *find_entry(Call *call, const char *name) {
  sqlite3_stmt *stmt = query(call, SQL(registered_table), "t", name);
  if (query_row(call, stmt)) return stmt;
  query_bind(call, stmt, "t", query_text(call, SQL(former_name), "t", name));
  return query_row(call, stmt) ? stmt : NULL;
}

sqlite3_int64 registry_find(Call *call, const char *name, bool *tracked) {
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *entry = schema_present(call) ? find_entry(call, name) : NULL;
  sqlite3_int64 id =
      entry ? checked_table_id(call, sqlite3_column_int64(entry, TABLE_ID), name) : 0;
  if (tracked) *tracked = entry && sqlite3_column_int(entry, TABLE_TRACKED);
  call_unwind(call, mark);
  return id;
}

const char *registry_live_name(Call *call, const char *name) {
  return query_text(call, SQL(live_name), "t", name);
}

bool registry_has_values(const Tracking *tracking, const char *column) {
  for (const Place *place = tracking->registered; place; place = place->next) {
    if (place->treatment == TREAT_RECORD && sqlite3_stricmp(place->name, column) == 0) return true;
  }
  return false;
}

Treatment registry_treatment_named(const char *name) {
  Treatment treatment = TREAT_RECORD;
  while (treatment < TREATMENTS && sqlite3_stricmp(name, treatment_name(treatment)) != 0) {
    treatment++;
  }
  return treatment;
}

static bool is_sound(const Place *place) {
  if (!place->name || place->treatment == TREATMENTS || place->slot < 0) return false;
  if (place->treatment == TREAT_EXCLUDE)
    return place->part == EXCLUDED_PART && place->slot < MAX_PART;
  return place->part >= 0 && place->part < MAX_PART && place->slot <= LOG_SLOTS;
}

/* Every look-up reads these, so a place and its name share one allocation. */
Place *registry_places(Call *call, sqlite3_int64 table_id, const char *table_name) {
  enum { PART = 1, SLOT, NAME, TREATMENT, SINCE, UNTIL, STREAMED };
  Place *first = NULL, **link = &first;
  sqlite3_stmt *stmt = query(call, SQL(registered_columns), "i", table_id);
  while (query_row(call, stmt)) {
    Text name = query_peek(call, stmt, NAME), treatment = query_peek(call, stmt, TREATMENT);
    Place *place = *link = call_alloc(call, sizeof *place + name.length + 1);
    if (!place) break;
    bool open = sqlite3_column_type(stmt, UNTIL) == SQLITE_NULL;
    *place = (Place){
        .name = name.start ? memcpy(place + 1, name.start, name.length) : NULL,
        .treatment = registry_treatment_named(treatment.start),
        .part = sqlite3_column_int(stmt, PART),
        .slot = sqlite3_column_int(stmt, SLOT),
        .since = sqlite3_column_int64(stmt, SINCE),
        .until = open ? INT64_MAX : sqlite3_column_int64(stmt, UNTIL),
        .open = open,
        .streamed = sqlite3_column_count(stmt) > STREAMED && sqlite3_column_int(stmt, STREAMED)};
    if (!is_sound(place)) {
      call_fail(call, SQLITE_CORRUPT,
                "behalf_columns is damaged for table \"%s\"; restore the file from a backup",
                table_name);
    }
    link = &place->next;
  }
  return call_ok(call) ? first : NULL;
}

sqlite3_uint64 registry_place_code(const Place *place) {
  sqlite3_uint64 position =
      (sqlite3_uint64)(place->part - EXCLUDED_PART) * MAX_PART + (unsigned)place->slot;
  return ((position * TREATMENTS + place->treatment) * 2 + place->open) * 2 + place->streamed;
}

/* The open place that the registry has under a column's name. */
static const Place *registered_place(const Tracking *tracking, const char *name) {
  const Place *place = tracking->registered;
  while (place && !(place->open && sqlite3_stricmp(place->name, name) == 0)) place = place->next;
  return place;
}

void registry_load_rules(Call *call, Tracking *tracking) {
  enum { NAME, FILLED };
  const Table *table = tracking->table;
  tracking->filled = false;
  for (int i = 0; i < table->column_count; i++) tracking->places[i].rewritten = false;
  tracking->ruled = query_int(call, SQL(may_have_rules), "k", table->name);
  if (!tracking->ruled) return;
  sqlite3_stmt *stmt = query(call, SQL(written_columns), "t", table->name);
  while (query_row(call, stmt)) {
    int index = table_column_index(table, query_column(call, stmt, NAME));
    tracking->filled |= sqlite3_column_int(stmt, FILLED) != 0;
    if (index >= 0) tracking->places[index].rewritten = true;
  }
}

Tracking *registry_load(Call *call, Table *table, bool installed) {
  Tracking *tracking = call_alloc(call, sizeof *tracking);
  if (!tracking || !table) return NULL;
  tracking->table = table;
  tracking->installed = installed;
  sqlite3_stmt *entry = installed ? find_entry(call, table->name) : NULL;
  if (entry) {
    tracking->id = checked_table_id(call, sqlite3_column_int64(entry, TABLE_ID), table->name);
    tracking->tracked = sqlite3_column_int(entry, TABLE_TRACKED);
    tracking->require_actor = sqlite3_column_int(entry, TABLE_REQUIRES_ACTOR);
    tracking->erase_deleted = sqlite3_column_int(entry, TABLE_ERASES_DELETED);
    tracking->registered_name = query_column(call, entry, TABLE_NAME);
    sqlite3_reset(entry);
    tracking->registered = registry_places(call, tracking->id, table->name);
  }

  tracking->places = call_alloc(call, (size_t)table->column_count * sizeof(Place));
  if (!tracking->places) return NULL;
  for (int i = 0; i < table->column_count; i++) {
    const Place *registered = registered_place(tracking, table->columns[i].name);
    tracking->places[i] = registered ? *registered : (Place){.name = table->columns[i].name};
  }
  if (installed) registry_load_rules(call, tracking);
  return call_ok(call) ? tracking : NULL;
}

Tracking *registry_open(Call *call, const char *table) {
  return registry_load(call, table_load(call, table), true);
}

bool registry_is_logged(const Tracking *tracking, int index) {
  return !tracking->table->columns[index].generated &&
         tracking->places[index].treatment != TREAT_EXCLUDE;
}

static bool is_whole_key(const Table *table, int index) {
  return table->key.term_count == 1 && table->columns[index].key_position > 0;
}

bool registry_is_placed(const Tracking *tracking, int index) {
  const Column *column = &tracking->table->columns[index];
  const Place *place = registered_place(tracking, column->name);
  return place && !column->generated && place->treatment == tracking->places[index].treatment &&
         (place->slot == KEY_SLOT) == is_whole_key(tracking->table, index);
}

bool registry_is_new(const Tracking *tracking, int index) {
  const char *name = tracking->table->columns[index].name;
  const Place *place = tracking->registered;
  while (place && sqlite3_stricmp(place->name, name) != 0) place = place->next;
  return !place;
}

const Column *registry_unplaced_column(const Tracking *tracking) {
  for (int i = 0; i < tracking->table->column_count; i++) {
    const Column *column = &tracking->table->columns[i];
    if (!column->generated && !registry_is_placed(tracking, i)) return column;
  }
  return NULL;
}

static bool is_lost(const Tracking *tracking, const Place *place) {
  if (!place->open) return false;
  int index = table_column_index(tracking->table, place->name);
  return index < 0 || !registry_is_placed(tracking, index);
}

const Place *registry_lost_place(const Tracking *tracking, Treatment treatment) {
  for (const Place *place = tracking->registered; place; place = place->next) {
    if (!is_lost(tracking, place)) continue;
    if (treatment == TREATMENTS) return place;
    if (place->treatment == treatment && !table_column(tracking->table, place->name)) return place;
  }
  return NULL;
}

/* How many slots were ever given out. Values count through the parts, LOG_SLOTS to each. */
typedef struct SlotsUsed {
  int values, excluded;
} SlotsUsed;

static SlotsUsed count_slots(const Tracking *tracking) {
  SlotsUsed used = {0};
  for (const Place *place = tracking->registered; place; place = place->next) { /* in order */
    if (place->part == EXCLUDED_PART) {
      used.excluded = place->slot;
    } else {
      used.values = place->part * LOG_SLOTS + place->slot;
    }
  }
  return used;
}

static void give_slot(Call *call, Tracking *tracking, int index, SlotsUsed *used) {
  Place *place = &tracking->places[index];
  place->open = false;
  place->since = newest_seq(call);
  if (place->treatment == TREAT_EXCLUDE) {
    place->part = EXCLUDED_PART;
    place->slot = ++used->excluded;
  } else if (is_whole_key(tracking->table, index)) {
    place->part = 0;
    place->slot = KEY_SLOT;
  } else {
    place->part = used->values / LOG_SLOTS;
    place->slot = used->values++ % LOG_SLOTS + 1;
  }
  if (!is_sound(place)) {
    call_error(call, "table \"%s\" has changed shape too often; give it a new name",
               tracking->table->name);
    return;
  }
  query_run(call, SQL(open_column), "ibbttib", tracking->id, place->part, place->slot,
            tracking->table->columns[index].name, treatment_name(place->treatment), place->since,
            place->streamed);
}

void registry_save(Call *call, Tracking *tracking) {
  const Table *table = tracking->table;
  query_run(call, SQL(register_table), "itbb", tracking->id, table->name, tracking->require_actor,
            tracking->erase_deleted);
  if (!tracking->id && call_ok(call))
    tracking->id = checked_table_id(call, sqlite3_last_insert_rowid(call->db), table->name);

  for (const Place *place = tracking->registered; place; place = place->next) {
    if (is_lost(tracking, place)) {
      query_run(call, SQL(close_column), "ibb", tracking->id, place->part, place->slot);
    }
  }
  SlotsUsed used = count_slots(tracking);
  for (int i = 0; i < table->column_count; i++) {
    const Place *place = &tracking->places[i];
    if (table->columns[i].generated) continue;
    if (!registry_is_placed(tracking, i)) {
      give_slot(call, tracking, i, &used);
    } else if (place->streamed != registered_place(tracking, place->name)->streamed) {
      query_run(call, SQL(set_streamed), "ibbb", tracking->id, place->part, place->slot,
                place->streamed);
    }
  }
}

bool registry_allow_undo(Call *call, const Tracking *tracking, bool allowed) {
  Cleanup *mark = call->cleanups;
  scopes_begin_upkeep(call);
  bool changed = query_run(call, SQL(allow_undo), "ib", tracking->id, allowed);
  call_unwind(call, mark);
  return changed;
}
