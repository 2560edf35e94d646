#include "forget/forget.h"

#include "capture/replay.h"
#include "forget/family.h"
#include "forget/remains.h"
#include "schema/install.h"
#include "scope/directory.h"
#include "scope/events.h"
#include "seal/seal.h"

enum {
  ERASE_REASON,
  ERASE_SCHEMA,
  ERASE_TABLE,
  ERASE_KEY,
  ERASE_CHILDREN,
  ERASE_SESSIONS,
  ERASE_DRY_RUN,
  ERASE_OPTIONS
};

/* What the event will say, and whether anything went that the plan does not list. */
typedef struct Erasure {
  const char *kind, *subject, *detail;
  bool changed;
  bool dry_run;
  JsonList *children; /* these two are NULL unless the result is to have them */
  WordSet *erased;
} Erasure;

/* A dry run does the work and takes it back, so it reports and refuses as the erasure would. */
static void begin_erasure(Call *call, const Erasure *erasure) {
  erasure_begin(call);
  if (erasure->dry_run) query_run(call, SQL(savepoint_attempt), "");
}

void erasure_apply(Call *call) {
  query_script(call, template_render(call, SQL(erase_planned_texts), NULL));
  query_script(call, template_render(call, SQL(erase_planned_values), NULL));
}

static const char *finish_erasure(Call *call, const Erasure *erasure) {
  sqlite3_int64 event = 0;
  if (erasure->changed || !query_int(call, SQL(plan_is_empty), "")) {
    erasure_prepare(call);
    query_run(call, SQL(erase_quoting_titles), "");
    event = event_record(call, call_printf(call, "erase_%s", erasure->kind), erasure->subject,
                         erasure->detail);
  }
  const char *summary = query_text(call, SQL(erasure_summary), "i", event);
  if (event) erasure_apply(call);
  if (!erasure->erased && !erasure->dry_run) return summary;

  JsonList *skipped = json_list_new(call);
  const char *remaining = erasure->erased ? remains_find(call, erasure->erased, skipped) : NULL;
  if (erasure->dry_run) {
    query_run(call, SQL(rollback_attempt), "");
    summary = query_text(call, SQL(without_event), "t", summary);
  }
  return query_text(call, SQL(erasure_report), "ttttb", summary,
                    erasure->children ? json_list_text(call, erasure->children) : NULL, remaining,
                    json_list_text(call, skipped), erasure->dry_run);
}

/* Plans the erasure of one table's rows. */
typedef struct RowPlanner {
  const Subject *subject;
  const char *key_too; /* see the template plan_row_erasure */
  Replay *replay;      /* NULL, like `live`, unless the table is there and tracked */
  sqlite3_stmt *live;
} RowPlanner;

static RowPlanner row_planner(Call *call, const Subject *subject, const Option *erase_key) {
  RowPlanner planner = {.subject = subject};
  if (erase_key->given) planner.key_too = erase_key->flag ? "1" : "0";
  if (subject->tracked && subject->tracking) {
    planner.replay = replay_new(call, subject->tracking, subject->description);
    planner.live = query_for(call, SQL(live_row), subject->description);
  }
  return planner;
}

/* Returns whether the row is in the table. Its history must be able to explain it afterwards, and
 * must not lose the proof that it was changed behind history's back. */
static bool require_recorded(Call *call, const RowPlanner *planner, sqlite3_value *key) {
  const Subject *subject = planner->subject;
  Replay *replay = planner->replay;
  if (!planner->live || !call_ok(call)) return false;
  query_bind(call, planner->live, "v", key);
  bool present = replay_next(call, replay, planner->live);
  if (present ? !replay_agrees(replay)
              : query_int(call, SQL(key_is_alive), "iv", subject->table_id, key)) {
    call_fail(call, SQLITE_CONSTRAINT,
              "row %!.200s of \"%s\" was written without being recorded, and erasing its history "
              "would hide that; run SELECT behalf_repair() first",
              value_quoted(call, key), subject->tracking->table->name);
  }
  sqlite3_reset(planner->live);
  return present;
}

static void plan_stay(Call *call, const RowPlanner *planner, const Stay *stay) {
  bool live = stay->is_latest && require_recorded(call, planner, stay->key);
  query_run(call, SQL(plan_given_row), "ivbtii", planner->subject->table_id, stay->key, live,
            planner->key_too, stay->first, stay->last);
}

static void plan_children(Call *call, const Erasure *erasure, const Kin *family,
                          const Option *erase_key) {
  for (const Kin *kin = family; kin; kin = kin->next) {
    if (!kin->stays || !kin->subject.table_id) continue;
    RowPlanner planner = row_planner(call, &kin->subject, erase_key);
    sqlite3_int64 rows = 0;
    for (const Stay *stay = kin->stays; stay; stay = stay->next) {
      if (stay->is_implied) continue;
      plan_stay(call, &planner, stay);
      rows++;
    }
    if (rows == 0) continue;
    json_list_add_json(
        call, erasure->children,
        query_text(call, SQL(children_json), "ti", kin->subject.tracking->table->name, rows));
  }
}

static void plan_row(Call *call, Erasure *erasure, sqlite3_value *given, const Option *options) {
  const char *table = options[ERASE_TABLE].text;
  if (!table) {
    call_error(call, "a row needs its table; give the option \"table\"");
  } else if (sqlite3_value_type(given) == SQLITE_NULL) {
    call_error(call, "the row's key is NULL; give one");
  } else if (options[ERASE_SCHEMA].text) {
    table = call_printf(call, "%s.%s", options[ERASE_SCHEMA].text, table);
  }
  schema_begin_write_if_alone(call);
  const Subject *subject = call_ok(call) ? subject_open(call, table) : NULL;
  if (!subject) return;
  begin_erasure(call, erasure);
  sqlite3_value *key = key_resolve(call, subject->keys, given, KEY_OF_ANY_ROW);
  if (!query_int(call, SQL(key_has_past), "iv", subject->table_id, key)) {
    call_error(
        call,
        "history has no row %!.200s of \"%s\"; check its key, unless it was erased or pruned "
        "already",
        value_quoted(call, given), table);
  }
  if (options[ERASE_CHILDREN].flag) erasure->children = json_list_new(call);
  Cleanup *mark = call->cleanups;
  RowPlanner planner = row_planner(call, subject, &options[ERASE_KEY]);
  plan_stay(call, &planner, &(Stay){.key = key, .last = INT64_MAX, .is_latest = true});
  if (erasure->children)
    plan_children(call, erasure, family_find(call, subject, key, 0, true), &options[ERASE_KEY]);
  call_unwind(call, mark);
  if (options[ERASE_CHILDREN].given || erasure->dry_run)
    erasure->erased = remains_expect(call, subject->table_id);
  erasure->subject = query_text(call, SQL(name_of_table), "i", subject->table_id);
}

static void plan_message(Call *call, Erasure *erasure, const Option *options) {
  (void)options;
  query_run(call, SQL(plan_message), "t", erasure->subject);
}

static void plan_proposal(Call *call, Erasure *erasure, const Option *options) {
  (void)options;
  query_run(call, SQL(plan_proposal), "t", erasure->subject);
}

static void plan_event(Call *call, Erasure *erasure, const Option *options) {
  (void)options;
  if (query_int(call, SQL(event_is_rename), "t", erasure->subject)) {
    call_error(call,
               "event %s is a rename, whose detail gives history its meaning; it holds only names",
               erasure->subject);
  }
  query_run(call, SQL(plan_event), "t", erasure->subject);
}

/* The first erasure of a session or an actor is recorded even if it finds nothing. A later import
 * looks for that event, and then leaves the sessions' titles out. */
static bool is_first(Call *call, const Erasure *erasure) {
  return !query_int(call, SQL(was_erased), "tt", erasure->kind, erasure->subject);
}

/* Returns whether any title went. While the plan has a row, clearing a title is no event. */
static bool erase_titles(Call *call, Sql titles, const char *id) {
  query_run(call, SQL(plan_titles), "");
  bool erased = query_run(call, titles, "t", id) > 0;
  query_run(call, SQL(unplan_titles), "");
  return erased;
}

/* Each session that goes with the subject gets an event of its own. */
static void add_session(Call *call, Erasure *erasure, const char *id) {
  query_run(call, SQL(plan_session), "t", id);
  erasure->changed |= erase_titles(call, SQL(erase_family_titles), id);
  query_run(call, SQL(record_family_erased), "tbt", id, strcmp(erasure->kind, "actor") == 0,
            erasure->detail);
}

static void plan_session(Call *call, Erasure *erasure, const Option *options) {
  (void)options;
  erasure->changed = is_first(call, erasure);
  add_session(call, erasure, erasure->subject);
}

static void plan_actor(Call *call, Erasure *erasure, const Option *options) {
  const char *id = erasure->subject;
  query_run(call, SQL(plan_actor), "t", id);
  erasure->changed = is_first(call, erasure);
  erasure->changed |= query_run(call, SQL(erase_name), "t", id) > 0;
  erasure->changed |= erase_titles(call, SQL(erase_titles_for_cause), id);
  if (!options[ERASE_SESSIONS].flag) return;
  Names sessions = query_names(call, SQL(sessions_for_cause), "t", id);
  for (const Name *session = sessions.first; session; session = session->next) {
    add_session(call, erasure, session->text);
  }
}

static void plan_by_id(Call *call, Erasure *erasure, sqlite3_value *id, const Option *options) {
  static const struct {
    const char *kind;
    Sql exists;
    const char *table;
    void (*plan)(Call *, Erasure *, const Option *);
  } kinds[] = {{"message", SQL(message_exists), "behalf_messages", plan_message},
               {"session", SQL(session_exists), "behalf_sessions", plan_session},
               {"actor", SQL(actor_exists), "behalf_actors", plan_actor},
               {"event", SQL(event_exists), "behalf_events", plan_event},
               {"proposal", SQL(proposal_exists), "behalf_proposals", plan_proposal}};
  size_t i = 0;
  while (i < COUNT(kinds) && strcmp(kinds[i].kind, erasure->kind) != 0) i++;
  if (i == COUNT(kinds)) {
    call_error(call,
               "kind \"%!.80s\" is unknown; give row, message, session, actor, event or proposal",
               erasure->kind);
    return;
  }
  erasure->subject = required_text(call, id, "the id");
  options_use_schema(call, &options[ERASE_SCHEMA]);
  if (!options[ERASE_SCHEMA].text) directory_locate(call, kinds[i].exists, erasure->subject);
  begin_erasure(call, erasure);
  if (!query_int(call, kinds[i].exists, "t", erasure->subject)) {
    call_error(call, "%s \"%!.300s\" does not exist; see %s", erasure->kind, erasure->subject,
               kinds[i].table);
  }
  kinds[i].plan(call, erasure, options);
}

static void require_kind(Call *call, const Erasure *erasure, const Option *option,
                         const char *kind) {
  if (!option->given || strcmp(erasure->kind, kind) == 0) return;
  call_error(call, "option \"%s\" is for the kind '%s'; leave it out", option->key, kind);
}

static void erase_function(Call *call, const Args *args) {
  Option options[ERASE_OPTIONS] = {[ERASE_REASON] = {.key = "reason"},
                                   [ERASE_SCHEMA] = {.key = "schema"},
                                   [ERASE_TABLE] = {.key = "table"},
                                   [ERASE_KEY] = {.key = "erase_key", .kind = OPTION_FLAG},
                                   [ERASE_CHILDREN] = {.key = "children", .kind = OPTION_FLAG},
                                   [ERASE_SESSIONS] = {.key = "sessions", .kind = OPTION_FLAG},
                                   [ERASE_DRY_RUN] = {.key = "dry_run", .kind = OPTION_FLAG}};
  Erasure erasure = {.kind = required_text(call, arg_value(args, 0), "the kind")};
  if (strcmp(erasure.kind, "row") == 0 && args->count > 2 &&
      !options_look_alike(call, optional_text(call, args->values[2], "the options"))) {
    call_error(call,
               "the third argument is the options; call it as behalf_erase('row', key, "
               "'{\"table\":...}')");
  }
  options_read(call, arg_value(args, 2), options, COUNT(options));
  erasure.detail = options[ERASE_REASON].text;
  erasure.dry_run = options[ERASE_DRY_RUN].flag;
  require_kind(call, &erasure, &options[ERASE_CHILDREN], "row");
  require_kind(call, &erasure, &options[ERASE_TABLE], "row");
  require_kind(call, &erasure, &options[ERASE_KEY], "row");
  require_kind(call, &erasure, &options[ERASE_SESSIONS], "actor");
  if (strcmp(erasure.kind, "row") == 0) {
    plan_row(call, &erasure, arg_value(args, 1), options);
  } else {
    plan_by_id(call, &erasure, arg_value(args, 1), options);
  }
  return_text(args, finish_erasure(call, &erasure));
}

void erase_session(Call *call, const char *id, const char *reason) {
  Erasure erasure = {.kind = "session", .subject = id, .detail = reason};
  erasure_begin(call);
  plan_session(call, &erasure, NULL);
  finish_erasure(call, &erasure);
}

void forget_register(Call *call) {
  static const Function functions[] = {
      {"behalf_erase", "kind, id [, options]", 2, 3, erase_function, SQLITE_DIRECTONLY},
      {"behalf_prune", "before [, options]", 1, 2, prune_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
