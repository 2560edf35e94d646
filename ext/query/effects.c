#include "query/functions.h"

#include "capture/target.h"

static sqlite3_stmt *start_effects(Call *call, void *state, sqlite3_value **args) {
  (void)state;
  Target target = {.kind = required_text(call, args[0], "the kind"),
                   .id = required_text(call, args[1], "the id"),
                   .session = optional_text(call, args[2], "the session")};
  target_locate(call, &target);
  return target_query(call, &target, SQL(target_entries));
}

static const RowSource effects_source = {.name = "behalf_effects",
                                         .columns = SQL(effects_columns),
                                         .args = {"kind", "id", "in_session"},
                                         .required_args = 2,
                                         .start = start_effects,
                                         .for_each = SQL(effects)};

void effects_register(Call *call) {
  rows_register(call, &effects_source);
}
