#include "track/track.h"

#include "capture/capture.h"
#include "capture/describe.h"
#include "rules/renames.h"
#include "rules/rules.h"
#include "rules/verified.h"
#include "schema/install.h"
#include "scope/events.h"

typedef struct Summary {
  JsonList *tracked, *skipped, *secrets, *exposed, *large, *fast_changing;
  sqlite3_int64 rows;
} Summary;

static bool is_star(const char *name) {
  return strcmp(name, "*") == 0;
}

static bool can_be_tracked(Call *call, const char *name) {
  return is_star(name) || table_exists(call, name);
}

static bool can_be_untracked(Call *call, const char *name) {
  return can_be_tracked(call, name) || registry_find(call, name, NULL);
}

/* The table argument without its database, at which the call now points; "" on failure. */
static const char *locate_argument(Call *call, const Args *args,
                                   bool (*exists)(Call *, const char *)) {
  const char *given = required_text(call, arg_value(args, 0), "the table");
  const char *name = table_locate(call, given, exists);
  if (!name) table_fail_missing(call, given);
  return call_ok(call) && name ? name : "";
}

Names track_all_tables(Call *call, Names skip, JsonList *skipped) {
  enum { NAME, REASON };
  Names tables = {0};
  Names ours = parts_tables(call);
  sqlite3_stmt *all = query(call, SQL(all_tables), "");
  while (query_row(call, all)) {
    const char *name = query_column(call, all, NAME), *reason = query_column(call, all, REASON);
    if (!name || names_have(ours, name)) continue;
    if (!reason && names_have(skip, name)) {
      bool tracked = false;
      registry_find(call, name, &tracked);
      reason = tracked ? "named in skip, but tracked already" : "named in skip";
    }
    if (!reason) names_add(call, &tables, name);
    if (reason && skipped) json_list_add_skipped(call, skipped, name, reason);
  }
  return tables;
}

static void check_skip(Call *call, Names skip) {
  for (const Name *name = skip.first; name; name = name->next) {
    if (table_exists(call, name->text)) continue;
    call_error(call, "skip names \"%s\", which is no table; check its name", name->text);
  }
}

/* Lists the columns that look secret and will be recorded, and those hidden only from now on. */
static void note_secrets(Call *call, const Tracking *tracking, Summary *summary) {
  const Table *table = tracking->table;
  bool secret_table = looks_secret(call, table->name);
  for (int i = 0; i < table->column_count; i++) {
    const Column *column = &table->columns[i];
    const char *label = call_printf(call, "%s.%s", table->name, column->name);
    if (!describe_is_readable(tracking, i)) {
      if (registry_has_values(tracking, column->name)) json_list_add(call, summary->exposed, label);
    } else if (looks_secret(call, column->name) || (secret_table && !column->key_position)) {
      json_list_add(call, summary->secrets, label);
    }
  }
}

/* Lists the recorded columns that would make history grow fast. */
static void note_costs(Call *call, const Tracking *tracking, Summary *summary) {
  const Table *table = tracking->table;
  Names often_changed = often_changed_columns(call, tracking);
  for (int i = 0; i < table->column_count; i++) {
    const Column *column = &table->columns[i];
    if (!registry_is_logged(tracking, i) || column->key_position || tracking->places[i].streamed)
      continue;
    const char *label = call_printf(call, "%s.%s", table->name, column->name);
    if (describe_is_readable(tracking, i) && looks_large(call, tracking, column))
      json_list_add(call, summary->large, label);
    if (names_have(often_changed, column->name) || looks_fast_changing(call, column->name))
      json_list_add(call, summary->fast_changing, label);
  }
}

static void track_table(Call *call, const char *name, const Settings *settings, bool dry_run,
                        Summary *summary) {
  Cleanup *mark = call->cleanups;
  Table *table = table_load(call, name);
  Tracking *tracking = registry_load(call, table, !dry_run || schema_present(call));
  if (!dry_run) verified_read(call, tracking);
  if (!dry_run && call_ok(call) && !tracking->verified && renames_follow_columns(call, name)) {
    tracking = registry_load(call, table, true);
  }
  settings_apply(call, settings, tracking);
  settings_refuse_exposure(call, settings, tracking);
  if (call_ok(call)) {
    json_list_add(call, summary->tracked, table->name);
    note_secrets(call, tracking, summary);
    if (dry_run) describe(call, tracking); /* for what it refuses */
    if (dry_run) note_costs(call, tracking, summary);
    Outcome outcome = dry_run ? (Outcome){0} : rules_apply(call, tracking, START_RECORDING, NULL);
    if (!dry_run && settings->undo->given)
      outcome.changed |= registry_allow_undo(call, tracking, settings->undo->flag);
    if (outcome.changed) event_record(call, "track", table->name, NULL);
    summary->rows += outcome.rows;
  }
  call_unwind(call, mark);
}

static const char *summary_json(Call *call, const Summary *summary, bool dry_run) {
  return query_text(call, SQL(track_summary), "ttttibtt", json_list_text(call, summary->tracked),
                    json_list_text(call, summary->skipped), json_list_text(call, summary->secrets),
                    json_list_text(call, summary->exposed), summary->rows, dry_run,
                    json_list_text(call, summary->large),
                    json_list_text(call, summary->fast_changing));
}

static void track_function(Call *call, const Args *args) {
  enum { EXCLUDED, MASKED, STREAMED, REQUIRE_ACTOR, ERASE_DELETED, UNDO, SKIP, DRY_RUN };
  Option options[] = {[EXCLUDED] = {.key = "exclude", .kind = OPTION_LIST},
                      [MASKED] = {.key = "mask", .kind = OPTION_LIST},
                      [STREAMED] = {.key = "streamed", .kind = OPTION_LIST},
                      [REQUIRE_ACTOR] = {.key = "require_actor", .kind = OPTION_FLAG},
                      [ERASE_DELETED] = {.key = "erase_deleted", .kind = OPTION_FLAG},
                      [UNDO] = {.key = "undo", .kind = OPTION_FLAG},
                      [SKIP] = {.key = "skip", .kind = OPTION_LIST},
                      [DRY_RUN] = {.key = "dry_run", .kind = OPTION_FLAG}};
  options_read(call, arg_value(args, 1), options, COUNT(options));
  const char *name = locate_argument(call, args, can_be_tracked);
  const Settings settings = {
      .lists = {[TREAT_MASK] = &options[MASKED], [TREAT_EXCLUDE] = &options[EXCLUDED]},
      .streamed = &options[STREAMED],
      .require_actor = &options[REQUIRE_ACTOR],
      .erase_deleted = &options[ERASE_DELETED],
      .undo = &options[UNDO],
      .all_tables = is_star(name)};
  if (options[SKIP].given && !settings.all_tables) {
    call_error(call, "option \"skip\" is for behalf_track('*'); leave it out");
  }
  bool dry_run = options[DRY_RUN].flag;
  if (!dry_run) schema_begin_write(call);

  Summary summary = {json_list_new(call),
                     json_list_new(call),
                     json_list_new(call),
                     json_list_new(call),
                     json_list_new(call),
                     json_list_new(call),
                     0};
  Names tables = {0};
  if (settings.all_tables) {
    check_skip(call, options[SKIP].list);
    tables = track_all_tables(call, options[SKIP].list, summary.skipped);
    if (!dry_run) query_run(call, SQL(remember_star), "t", json_of_names(call, options[SKIP].list));
  } else if (schema_owns_table(call, name)) {
    call_error(call, "\"%s\" is behalf's own table; track one of yours", name);
  } else {
    names_add(call, &tables, name);
  }
  settings_check_names(call, &settings, tables);
  if (!dry_run && tables.first) renames_follow_tables(call);
  for (const Name *table = tables.first; table; table = table->next) {
    track_table(call, table->text, &settings, dry_run, &summary);
  }
  return_text(args, summary_json(call, &summary, dry_run));
}

static void untrack_function(Call *call, const Args *args) {
  const char *name = locate_argument(call, args, can_be_untracked);
  int stopped = 0;
  Names tables = {0};
  if (schema_begin_write_if_present(call)) {
    renames_follow_all(call); /* while the triggers that show them are there */
    if (is_star(name)) {
      tables = query_names(call, SQL(tracked_tables), "");
      query_run(call, SQL(forget_star), "");
    } else {
      names_add(call, &tables, name);
    }
  }
  for (const Name *table = tables.first; table; table = table->next) {
    bool tracked = false;
    sqlite3_int64 id = registry_find(call, table->text, &tracked);
    if (!tracked) continue;
    const Rule *rule = rules_declared_on(call, table->text);
    while (rule && !rule->kind->tracks) rule = rule->next;
    if (rule && table_exists(call, table->text)) {
      call_error(
          call,
          "\"%s\" is under behalf_%s, which needs its history; call behalf_drop_rule(%Q, %Q) first",
          table->text, rule->kind->name, table->text, rule->kind->name);
    }
    event_record(call, "untrack", query_text(call, SQL(name_of_table), "i", id), NULL);
    capture_stop(call, id);
    stopped++;
  }
  sqlite3_result_int(args->context, stopped);
}

void track_register(Call *call) {
  static const Function functions[] = {
      {"behalf_track", "table [, options]", 1, 2, track_function, SQLITE_DIRECTONLY},
      {"behalf_untrack", "table", 1, 1, untrack_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
