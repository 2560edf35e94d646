#include "capture/hidden.h"

#include "capture/witness.h"
#include "schema/objects.h"

enum { MARK_NAME, MARK_TREATMENT, MARK_SQL }; /* of the template marks_on */

/* History needs a key's values, and never has those of a generated column. */
static Place *hideable_place(const Tracking *tracking, const char *name) {
  int index = name ? table_column_index(tracking->table, name) : -1;
  if (index < 0) return NULL;
  const Column *column = &tracking->table->columns[index];
  return column->generated || column->key_position ? NULL : &tracking->places[index];
}

static void hide(Place *place, const char *treatment_text) {
  Treatment treatment = registry_treatment_named(treatment_text);
  if (place && place->treatment == TREAT_RECORD && treatment != TREATMENTS) {
    place->treatment = treatment;
  }
}

static void inherit_marks(Call *call, Tracking *tracking) {
  sqlite3_stmt *marks = query(call, SQL(marks_on), "t", tracking->table->name);
  while (query_row(call, marks)) {
    const char *sql = query_column(call, marks, MARK_SQL),
               *treatment = query_column(call, marks, MARK_TREATMENT);
    tracking->marked = true;
    Token token = token_first(sql ? sql : "");
    while (token.length > 0 && !token_is(token, "OF")) token = token_next(token);
    while (token_is(token, "OF") || token_is(token, ",")) {
      token = token_next(token);
      hide(hideable_place(tracking, token_unquote(call, token)), treatment);
      token = token_next(token);
    }
  }
}

static void inherit_names(Call *call, Tracking *tracking) {
  enum { NAME, TREATMENT };
  sqlite3_stmt *names =
      query(call, SQL(names_of_hidden_columns), "it", tracking->id, tracking->table->name);
  while (query_row(call, names)) {
    Place *place = hideable_place(tracking, query_column(call, names, NAME));
    if (place && !place->open) hide(place, query_column(call, names, TREATMENT));
  }
}

void hidden_inherit(Call *call, Tracking *tracking) {
  if (!tracking->installed || (tracking->verified && tracking->tracked)) return;
  inherit_marks(call, tracking);
  if (registry_unplaced_column(tracking) &&
      query_int(call, SQL(may_inherit_names), "i", tracking->id)) {
    inherit_names(call, tracking);
  }
}

static void create_mark(Call *call, const Place *places, const char *table, Treatment treatment) {
  Fields *fields = NULL;
  const Rename *renames = NULL;
  for (const Place *place = places; place; place = place->next) {
    if (!place->open || place->treatment != treatment) continue;
    if (!fields) {
      fields = fields_new(call);
      renames = witness_renames(call, table);
    }
    witness_add(call, fields, rename_follow(renames, place->name));
  }
  if (!fields) return;
  field_int(call, fields, FIELD(mark_number), query_int(call, SQL(next_mark_number), ""));
  field_text(call, fields, FIELD(treatment), treatment_name(treatment));
  field_identifier(call, fields, FIELD(table), table);
  object_create(call, &(Object){.sql = template_render_stored(call, SQL(mark_trigger), fields)});
}

void hidden_mark(Call *call, sqlite3_int64 table_id, const char *table) {
  if (!table || query_names(call, SQL(marks_on), "t", table).first) return;
  Cleanup *mark = call->cleanups;
  const Place *places = registry_places(call, table_id, table);
  create_mark(call, places, table, TREAT_MASK);
  create_mark(call, places, table, TREAT_EXCLUDE);
  call_unwind(call, mark);
}

void hidden_mark_set_aside(Call *call) {
  for (const Name *table = query_names(call, SQL(set_aside_tables), "").first; table;
       table = table->next) {
    hidden_mark(call, witness_table_id(call, table->text), table->text);
  }
}

void hidden_mark_untracked(Call *call) {
  for (const Name *table = query_names(call, SQL(untracked_tables), "").first; table;
       table = table->next) {
    hidden_mark(call, query_int(call, SQL(id_of_untracked), "t", table->text), table->text);
  }
}

void hidden_unmark(Call *call, const Tracking *tracking) {
  if (!tracking->marked) return;
  Names marks = query_names(call, SQL(marks_on), "t", tracking->table->name);
  for (const Name *name = marks.first; name; name = name->next) {
    object_drop(call, "trigger", name->text);
  }
}
