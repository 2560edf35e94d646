#include "undo/filter.h"

#include "capture/describe.h"
#include "capture/subject.h"
#include "schema/install.h"
#include "scope/events.h"

enum {
  FILTER_SINCE,
  FILTER_UNTIL,
  FILTER_ACTOR,
  FILTER_CAUSE,
  FILTER_SESSION,
  FILTER_TURN,
  FILTER_TOOL_CALL,
  FILTER_ORIGIN,
  FILTER_TABLES,
  FILTER_SKIP,
  FILTER_COLUMNS,
  FILTER_KEY,
  FILTER_MEMBERS
};

static Filter *filter_new(Call *call, Range bounds) {
  Filter *filter = call_alloc(call, sizeof *filter);
  if (!filter) return NULL;
  ranges_add(call, &filter->ranges, bounds, bounds);
  sqlite3_stmt *ids = query(call, SQL(ids_of_tables), "");
  while (query_row(call, ids)) {
    FilterTable *tables = call_grow(call, filter->tables, filter->table_count, sizeof *tables);
    if (!tables) break;
    filter->tables = tables;
    tables[filter->table_count++] = (FilterTable){sqlite3_column_int64(ids, 0), true};
  }
  return call_ok(call) ? filter : NULL;
}

static bool has_history(Call *call, const char *name) {
  return registry_find(call, name, NULL) != 0;
}

/* The id of a table of the call's database, whose name may start with that database's. */
static sqlite3_int64 id_of_named_table(Call *call, const char *name) {
  sqlite3_int64 id = registry_find(call, name, NULL);
  int length = (int)strlen(call->schema);
  if (!id && sqlite3_strnicmp(name, call->schema, length) == 0 && name[length] == '.')
    id = registry_find(call, name + length + 1, NULL);
  if (!id) {
    call_error(call, "table \"%!.200s\" has no history in database \"%s\"; check its name", name,
               call->schema);
  }
  return id;
}

/* Leaves out the tables that are named, or else those that are not. */
static void leave_out_tables(Call *call, Filter *filter, Names names, bool named_ones) {
  bool *named = call_alloc(call, ((size_t)filter->table_count + 1) * sizeof *named);
  for (const Name *name = names.first; named && name; name = name->next) {
    sqlite3_int64 id = id_of_named_table(call, name->text);
    for (int i = 0; i < filter->table_count; i++) named[i] |= filter->tables[i].id == id;
  }
  for (int i = 0; named && i < filter->table_count; i++)
    filter->tables[i].chosen &= named[i] != named_ones;
}

void filter_narrow(Call *call, Filter *filter, const Option *tables, const Option *skip) {
  if (!call_ok(call)) return;
  if (tables->text) leave_out_tables(call, filter, tables->list, false);
  if (skip->text) leave_out_tables(call, filter, skip->list, true);
}

static void choose_columns(Call *call, Filter *filter, const Option *columns) {
  if (!columns->given) return;
  filter->columns = columns->list;
  if (!columns->list.first) filter->ranges.count = 0;
  for (const Name *name = columns->list.first; name; name = name->next) {
    bool known = false;
    for (int i = 0; !known && i < filter->table_count; i++) {
      known = filter->tables[i].chosen &&
              query_int(call, SQL(table_had_column), "it", filter->tables[i].id, name->text);
    }
    if (!known) {
      call_error(call, "column \"%!.200s\" is in none of the filter's tables; check its name",
                 name->text);
    }
  }
}

static void choose_key(Call *call, Filter *filter, const Option *key, Names tables) {
  if (!key->given) return;
  if (!tables.first || tables.first->next) {
    call_error(call, "a key is of one table; name just that one in \"tables\"");
    return;
  }
  filter->key_table = id_of_named_table(call, tables.first->text);
  const char *name =
      registry_live_name(call, query_text(call, SQL(name_of_table), "i", filter->key_table));
  const Tracking *tracking = name ? registry_open(call, name) : NULL;
  const KeyFinder *finder =
      tracking ? key_finder_new(call, tracking, describe_rows(call, tracking)) : NULL;
  filter->key = key_resolve(call, finder, key->value, KEY_OF_ANY_ROW);
  if (!filter->key) filter->ranges.count = 0;
}

/* The first seq that `since` takes in, or the last that `until` does. */
static sqlite3_int64 read_bound(Call *call, const Option *bound, bool is_since) {
  sqlite3_int64 newest = newest_seq(call);
  if (!bound->given) return is_since ? 1 : newest;
  if (!time_is_number(bound->text)) {
    sqlite3_int64 unix_ms = time_parse(call, bound->text);
    return is_since ? log_seq_at(call, unix_ms - 1) + 1 : log_seq_at(call, unix_ms);
  }
  /* Unix seconds, taken for a seq, would match all of history or none. */
  sqlite3_int64 seq = log_read_seq(call, bound->text);
  if (seq > newest + 1) {
    call_error(call, "seq %lld is yet to come; the log ends at seq %lld", seq, newest);
  }
  return is_since && seq == 0 ? 1 : seq;
}

static void require_known_actor(Call *call, const Option *actor) {
  if (!actor->given || query_int(call, SQL(is_or_was_actor), "t", actor->text)) return;
  call_error(call, "%s \"%!.300s\" is unknown; take an id from behalf_actors", actor->key,
             actor->text);
}

/* No index has these three, so this reads the runs within the ranges that the rest have left. */
static void choose_writers(Call *call, Filter *filter, const Option *members) {
  const Option *actor = &members[FILTER_ACTOR], *cause = &members[FILTER_CAUSE],
               *origin = &members[FILTER_ORIGIN];
  if (!actor->given && !cause->given && !origin->given) return;
  require_known_actor(call, actor);
  require_known_actor(call, cause);
  Ranges chosen = {0};
  sqlite3_stmt *runs = query(call, SQL(runs_of_writer), "");
  for (int i = 0; i < filter->ranges.count; i++) {
    Range range = filter->ranges.all[i];
    query_bind(call, runs, "iittt", range.first, range.last, actor->text, cause->text,
               origin->text);
    while (query_row(call, runs)) ranges_add(call, &chosen, range_of_row(runs), range);
  }
  filter->ranges = chosen;
}

static void choose_target(Call *call, Filter *filter, const Target *target) {
  filter->target = *target;
  filter->ranges = ranges_intersect(call, filter->ranges, target_ranges(call, target));
}

Filter *filter_of_target(Call *call, const Target *target) {
  Filter *filter = filter_new(call, (Range){1, newest_seq(call)});
  if (filter) choose_target(call, filter, target);
  return filter;
}

/* The narrowest of the tool call, the turn and the session. Its `id` is NULL if there is none. */
static Target target_of_members(const Option *members, const char *schema) {
  const char *session = members[FILTER_SESSION].text, *turn = members[FILTER_TURN].text,
             *tool_call = members[FILTER_TOOL_CALL].text;
  if (tool_call) return (Target){"call", tool_call, session, turn, .schema = schema};
  if (turn) return (Target){"turn", turn, session, .schema = schema};
  return (Target){"session", session, .schema = schema};
}

/* Points the call at the first table's database, or else at the one with the target's changes. */
static void locate_filter(Call *call, Target *target, const Name *table) {
  const char *schema = target->schema;
  if (!schema && table && table_locate(call, table->text, has_history)) schema = call->schema;
  if (target->id) target_locate(call, target);
  if (target->id && !schema) {
    target_choose_log(call, target);
  } else {
    call->schema = schema ? schema : "main";
  }
  if (!schema_present(call)) {
    call_error(call, "database \"%s\" has no history; start with behalf_track()", call->schema);
  }
}

Filter *filter_read(Call *call, const char *json, const char *schema) {
  Option members[FILTER_MEMBERS] = {[FILTER_SINCE] = {.key = "since"},
                                    [FILTER_UNTIL] = {.key = "until"},
                                    [FILTER_ACTOR] = {.key = "actor"},
                                    [FILTER_CAUSE] = {.key = "cause"},
                                    [FILTER_SESSION] = {.key = "session"},
                                    [FILTER_TURN] = {.key = "turn"},
                                    [FILTER_TOOL_CALL] = {.key = "tool_call"},
                                    [FILTER_ORIGIN] = {.key = "origin"},
                                    [FILTER_TABLES] = {.key = "tables", .kind = OPTION_LIST},
                                    [FILTER_SKIP] = {.key = "skip", .kind = OPTION_LIST},
                                    [FILTER_COLUMNS] = {.key = "columns", .kind = OPTION_LIST},
                                    [FILTER_KEY] = {.key = "key", .kind = OPTION_VALUE}};
  if (!is_json_object(call, json)) {
    call_error(call, "the filter must be a JSON object such as {\"actor\":...}, not %!.80Q", json);
  }
  options_parse(call, json, members, COUNT(members));
  bool chooses = false;
  for (int i = 0; i < FILTER_MEMBERS; i++) {
    /* A variable that was never set must not widen an undo. */
    if (members[i].given && !members[i].text)
      call_error(call, "the filter's \"%s\" is null; give a value or leave it out", members[i].key);
    chooses |= members[i].given && i != FILTER_SKIP;
  }
  if (!call_ok(call)) return NULL;

  Target target = target_of_members(members, schema);
  locate_filter(call, &target, members[FILTER_TABLES].list.first);
  sqlite3_int64 first = read_bound(call, &members[FILTER_SINCE], true);
  Filter *filter =
      filter_new(call, (Range){first, read_bound(call, &members[FILTER_UNTIL], false)});
  if (!filter) return NULL;
  filter->chooses = chooses;
  if (target.id) choose_target(call, filter, &target);
  choose_writers(call, filter, members);
  filter_narrow(call, filter, &members[FILTER_TABLES], &members[FILTER_SKIP]);
  choose_columns(call, filter, &members[FILTER_COLUMNS]);
  choose_key(call, filter, &members[FILTER_KEY], members[FILTER_TABLES].list);
  return call_ok(call) ? filter : NULL;
}
