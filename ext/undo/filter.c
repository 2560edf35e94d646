#include "undo/filter.h"

#include "capture/describe.h"
#include "capture/subject.h"
#include "schema/install.h"
#include "scope/events.h"

typedef struct Range {
  sqlite3_int64 first, last;
} Range;

typedef struct Ranges {
  Range *all; /* in order, and apart */
  int count;
} Ranges;

typedef struct FilterTable {
  sqlite3_int64 id;
  bool chosen;
} FilterTable;

struct Filter {
  Ranges ranges;
  FilterTable *tables; /* all that have history */
  int table_count;
  Names columns;
  sqlite3_value *key; /* as history has it, in the table `key_table` */
  sqlite3_int64 key_table;
  bool chooses;
};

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

void matches_add(Call *call, Matches *matches, Match match) {
  Match *all = call_grow(call, matches->all, matches->count, sizeof *all);
  if (!all) return;
  matches->all = all;
  all[matches->count++] = match;
}

/* Appends the part of the range that is within `bounds`, if there is any. */
static void add_overlap(Call *call, Ranges *ranges, Range range, Range bounds) {
  if (range.first < bounds.first) range.first = bounds.first;
  if (range.last > bounds.last) range.last = bounds.last;
  if (range.first > range.last) return;
  Range *all = call_grow(call, ranges->all, ranges->count, sizeof *all);
  if (!all) return;
  ranges->all = all;
  all[ranges->count++] = range;
}

static Range range_in_row(sqlite3_stmt *stmt) {
  return (Range){sqlite3_column_int64(stmt, 0), sqlite3_column_int64(stmt, 1)};
}

/* What `ranges` have in common with those that a statement gives, in order. */
static Ranges intersect(Call *call, Ranges ranges, sqlite3_stmt *others) {
  Ranges common = {0};
  for (int at = 0; at < ranges.count && query_row(call, others);) {
    Range other = range_in_row(others);
    while (at < ranges.count && ranges.all[at].last < other.first) at++;
    for (int i = at; i < ranges.count && ranges.all[i].first <= other.last; i++)
      add_overlap(call, &common, other, ranges.all[i]);
  }
  sqlite3_reset(others);
  return common;
}

static Filter *filter_new(Call *call, Range bounds) {
  Filter *filter = call_alloc(call, sizeof *filter);
  if (!filter) return NULL;
  add_overlap(call, &filter->ranges, bounds, bounds);
  sqlite3_stmt *ids = query(call, SQL(ids_of_tables), "");
  while (query_row(call, ids)) {
    FilterTable *tables = call_grow(call, filter->tables, filter->table_count, sizeof *tables);
    if (!tables) break;
    filter->tables = tables;
    tables[filter->table_count++] = (FilterTable){sqlite3_column_int64(ids, 0), true};
  }
  return call_ok(call) ? filter : NULL;
}

static bool is_chosen_table(const Filter *filter, sqlite3_int64 id) {
  for (int i = 0; i < filter->table_count; i++) {
    if (filter->tables[i].id == id) return filter->tables[i].chosen;
  }
  return false;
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
    while (query_row(call, runs)) add_overlap(call, &chosen, range_in_row(runs), range);
  }
  filter->ranges = chosen;
}

static void choose_target(Call *call, Filter *filter, const Target *target) {
  filter->ranges =
      intersect(call, filter->ranges, target_query(call, target, SQL(ranges_of_target)));
}

Filter *filter_of_target(Call *call, const Target *target) {
  Filter *filter = filter_new(call, (Range){1, newest_seq(call)});
  if (filter) choose_target(call, filter, target);
  return filter;
}

/* A tool call, with its session and its turn where the filter gives them. */
typedef struct ToolCall {
  const char *id, *session, *turn;
} ToolCall;

static sqlite3_stmt *query_tool_call(Call *call, Sql name, ToolCall tool) {
  return query(call, name, "ttt", tool.id, tool.session, tool.turn);
}

static void choose_tool_call(Call *call, Filter *filter, ToolCall tool) {
  sqlite3_stmt *counted = query_tool_call(call, SQL(count_calls), tool);
  int count = query_row(call, counted) ? sqlite3_column_int(counted, 0) : 0;
  sqlite3_reset(counted);
  if (count == 0) {
    call_error(call, "call \"%!.300s\" is unknown%s; check its id", tool.id,
               tool.turn      ? " in that turn"
               : tool.session ? " in that session"
                              : "");
  } else if (count > 1) {
    call_error(call, "several calls have the id \"%s\"; %s", tool.id,
               tool.turn ? "choose the changes by \"since\" and \"until\" instead"
                         : "give a filter with its \"session\" and \"turn\"");
  }
  filter->ranges =
      intersect(call, filter->ranges, query_tool_call(call, SQL(ranges_of_call), tool));
}

/* The database with the call's changes, or NULL if none has any. */
static const char *database_of_tool_call(Call *call, ToolCall tool) {
  const char *chosen = NULL;
  for (const Name *database = database_names(call).first; database; database = database->next) {
    Cleanup *mark = call->cleanups;
    call->schema = database->text;
    bool has_changes =
        schema_present(call) && query_row(call, query_tool_call(call, SQL(ranges_of_call), tool));
    call_unwind(call, mark);
    if (has_changes && chosen) {
      call_error(call,
                 "call \"%s\" changed both \"%s\" and \"%s\"; choose one with the option "
                 "\"schema\", or by its tables",
                 tool.id, chosen, database->text);
    }
    if (has_changes) chosen = database->text;
  }
  return chosen;
}

/* Points the call at the database of the first table, or else at the one with the changes of the
 * tool call or the target. The `id` of each is NULL if the filter has none. */
static void locate_filter(Call *call, Target *target, ToolCall tool, const Name *table) {
  const char *schema = target->schema;
  if (!schema && table && table_locate(call, table->text, has_history)) schema = call->schema;
  if (!schema && tool.id) schema = database_of_tool_call(call, tool);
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
  if (!options_look_alike(call, json + strspn(json, " \t\r\n"))) {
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

  const char *session = members[FILTER_SESSION].text, *turn = members[FILTER_TURN].text;
  Target target = {.kind = turn ? "turn" : "session",
                   .id = turn ? turn : session,
                   .session = turn ? session : NULL,
                   .schema = schema};
  const ToolCall tool = {members[FILTER_TOOL_CALL].text, session, turn};
  locate_filter(call, &target, tool, members[FILTER_TABLES].list.first);
  sqlite3_int64 first = read_bound(call, &members[FILTER_SINCE], true);
  Filter *filter =
      filter_new(call, (Range){first, read_bound(call, &members[FILTER_UNTIL], false)});
  if (!filter) return NULL;
  filter->chooses = chooses;
  if (tool.id) {
    choose_tool_call(call, filter, tool);
  } else if (target.id) {
    choose_target(call, filter, &target);
  }
  choose_writers(call, filter, members);
  filter_narrow(call, filter, &members[FILTER_TABLES], &members[FILTER_SKIP]);
  choose_columns(call, filter, &members[FILTER_COLUMNS]);
  choose_key(call, filter, &members[FILTER_KEY], members[FILTER_TABLES].list);
  if (members[FILTER_KEY].given && !filter->key) filter->ranges.count = 0;
  return call_ok(call) ? filter : NULL;
}

bool filter_chooses(const Filter *filter) {
  return filter->chooses;
}

static void refuse_pruned_ranges(Call *call, const Filter *filter, bool undoing) {
  if (!query_int(call, SQL(read_horizon), "")) return;
  sqlite3_int64 folded = 0;
  for (int i = 0; i < filter->table_count; i++) {
    sqlite3_int64 id = filter->tables[i].id;
    if (!filter->tables[i].chosen || (undoing && query_text(call, SQL(spared_table), "i", id)))
      continue;
    sqlite3_int64 seq = query_int(call, SQL(table_folded_to), "i", id);
    if (seq > folded) folded = seq;
  }
  for (int i = 0; i < filter->ranges.count && filter->ranges.all[i].first <= folded; i++) {
    Range range = filter->ranges.all[i];
    if (!query_int(call, SQL(range_has_lost_entries), "ii", range.first,
                   range.last < folded ? range.last : folded))
      continue;
    call_error(call,
               "the changes reach back into history that is pruned, up to seq %lld; choose later "
               "ones, as with \"since\"",
               folded);
  }
}

static bool updates_any_of(Call *call, Match match, Names columns) {
  if (op_starts_row(match.op) || op_ends_row(match.op)) return false;
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *changed = query(call, SQL(columns_of_change), "i", match.seq);
  bool found = false;
  while (!found && query_row(call, changed))
    found = names_have(columns, query_column(call, changed, 0));
  call_unwind(call, mark);
  return found;
}

Matches filter_matches(Call *call, const Filter *filter, bool undoing) {
  enum { SEQ, TABLE_ID, OP };
  if (!call_ok(call)) return (Matches){0};
  refuse_pruned_ranges(call, filter, undoing);
  Ranges ranges = filter->ranges;
  if (filter->key) {
    ranges = intersect(call, ranges,
                       query(call, SQL(ranges_of_row), "iv", filter->key_table, filter->key));
  }
  Matches matches = {.columns = filter->columns};
  sqlite3_stmt *entries = query(call, SQL(entries_in_range), "");
  for (int i = 0; i < ranges.count; i++) {
    query_bind(call, entries, "ii", ranges.all[i].first, ranges.all[i].last);
    while (query_row(call, entries)) {
      Match match = {sqlite3_column_int64(entries, SEQ), sqlite3_column_int64(entries, TABLE_ID),
                     (Op)sqlite3_column_int(entries, OP)};
      if (match.op != OP_BASELINE && is_chosen_table(filter, match.table_id) &&
          (!filter->columns.first || updates_any_of(call, match, filter->columns)))
        matches_add(call, &matches, match);
    }
  }
  return matches;
}
