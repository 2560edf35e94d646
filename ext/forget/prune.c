#include "forget/forget.h"

#include "forget/forget.h"
#include "schema/guards.h"
#include "scope/events.h"
#include "seal/seal.h"

static void plan_prune(Call *call, sqlite3_int64 horizon, const char *before) {
  Cleanup *mark = call->cleanups;
  query_run(call, SQL(plan_prune), "it", horizon, before);
  sqlite3_stmt *tables = query(call, SQL(tables_to_spare), "it", horizon, before);
  while (query_row(call, tables)) survivors_spare(call, sqlite3_column_int64(tables, 0), horizon);
  query_run(call, SQL(spare_newest_entry), "");
  query_run(call, SQL(spare_what_is_pruned), "");
  call_unwind(call, mark);
}

static void carry_out_prune(Call *call, sqlite3_int64 event, sqlite3_int64 horizon,
                            const char *before) {
  query_run(call, SQL(record_prune), "iti", event, before, horizon);
  erasure_prepare(call);

  const Object *guards = guards_lift(call, "[\"behalf_log\", \"behalf_log_scopes\"]");
  query_script(call, template_render(call, SQL(remove_planned_entries), NULL));
  erasure_apply(call);
  guards_restore(call, guards);

  Hash remainder = remainder_hash(call, horizon);
  query_run(call, SQL(store_remainder), "ix", event, BYTES_OF(remainder));
}

void prune_function(Call *call, const Args *args) {
  enum { REASON, SCHEMA, DRY_RUN };
  Option options[] = {[REASON] = {.key = "reason"},
                      [SCHEMA] = {.key = "schema"},
                      [DRY_RUN] = {.key = "dry_run", .kind = OPTION_FLAG}};
  sqlite3_int64 unix_ms = time_parse(call, required_text(call, arg_value(args, 0), "the time"));
  options_read(call, arg_value(args, 1), options, COUNT(options));
  options_use_schema(call, &options[SCHEMA]);
  erasure_begin(call);
  if (!remainder_is_intact(call) || query_int(call, SQL(log_has_gaps), "")) {
    call_fail(call, SQLITE_CONSTRAINT,
              "entries of behalf_log were removed or added, and pruning would hide that; see "
              "behalf_check");
  }

  const char *before = query_text(call, SQL(prune_time), "i", unix_ms);
  sqlite3_int64 horizon = query_int(call, SQL(find_horizon), "i", unix_ms);
  plan_prune(call, horizon, before);
  bool dry_run = options[DRY_RUN].flag, idle = dry_run || query_int(call, SQL(plan_is_empty), "");
  sqlite3_int64 event = idle ? 0 : event_record(call, "prune", before, options[REASON].text);
  return_text(args, query_text(call, SQL(prune_summary), "iib", event, horizon, dry_run));
  if (event) carry_out_prune(call, event, horizon, before);
  if (dry_run) query_run(call, SQL(clear_plan), "");
}
