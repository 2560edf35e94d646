#include "query/functions.h"

#include "capture/target.h"

/* Reads the target's ranges of the log one after another, so that no change is sorted. */
typedef struct Effects {
  sqlite3_stmt *ranges, *changes;
} Effects;

static bool bind_next_range(Call *call, void *state) {
  enum { FIRST, LAST };
  const Effects *effects = state;
  if (!query_row(call, effects->ranges)) return false;
  query_bind(call, effects->changes, "ii", sqlite3_column_int64(effects->ranges, FIRST),
             sqlite3_column_int64(effects->ranges, LAST));
  return call_ok(call);
}

static sqlite3_stmt *start_effects(Call *call, void *state, sqlite3_value **args) {
  Effects *effects = state;
  Target target = {.kind = required_text(call, args[0], "the kind"),
                   .id = required_text(call, args[1], "the id"),
                   .session = optional_text(call, args[2], "the session")};
  target_locate(call, &target);
  effects->ranges = target_ranges(call, &target);
  effects->changes = query(call, SQL(changes_in_range), "");
  return bind_next_range(call, effects) ? effects->changes : NULL;
}

static const RowSource effects_source = {.name = "behalf_effects",
                                         .columns = SQL(effects_columns),
                                         .args = {"kind", "id", "in_session"},
                                         .required_args = 2,
                                         .state_size = sizeof(Effects),
                                         .start = start_effects,
                                         .refill = bind_next_range};

void effects_register(Call *call) {
  rows_register(call, &effects_source);
}
