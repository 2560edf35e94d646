#include "query/asof/asof.h"

#include <stdint.h>

#include "capture/target.h"
#include "scope/events.h"

/* Tracking starts or stops. */
typedef struct Switch {
  bool on;
  sqlite3_int64 seq, unix_ms;
  const char *time;
  struct Switch *next;
} Switch;

struct Timeline {
  const char *table;
  sqlite3_int64 table_id;
  sqlite3_int64 since; /* the seq before its baseline */
  const Switch *first; /* follows its baseline; NULL if no event tells of that */
  const Switch *switches;
};

/* The rows of a statement that selects switch_columns, in order. */
static const Switch *read_switches(Call *call, sqlite3_stmt *stmt) {
  enum { ON, SEQ, UNIX_MS, TIME };
  Switch *first = NULL;
  for (Switch **link = &first; query_row(call, stmt); link = &(*link)->next) {
    *link = call_alloc(call, sizeof **link);
    if (!*link) break;
    **link = (Switch){sqlite3_column_int(stmt, ON), sqlite3_column_int64(stmt, SEQ),
                      sqlite3_column_int64(stmt, UNIX_MS), query_column(call, stmt, TIME), NULL};
  }
  return first;
}

Timeline *timeline_load(Call *call, const Shape *shape) {
  Timeline *timeline = call_alloc(call, sizeof *timeline);
  if (!timeline) return NULL;
  sqlite3_int64 since = query_int(call, SQL(asof_tracked_since), "i", shape->table_id);
  timeline->table = shape->name;
  timeline->table_id = shape->table_id;
  timeline->since = since;
  timeline->first =
      read_switches(call, query(call, SQL(asof_first_switch), "ii", shape->table_id, since));
  timeline->switches =
      read_switches(call, query(call, SQL(asof_switches), "ii", shape->table_id, since));
  return call_ok(call) ? timeline : NULL;
}

/* `what` is the point as the user gave it, and `last` is the last switch before it. */
static void require_tracked(Call *call, const Timeline *timeline, const Switch *last, bool early,
                            const char *what) {
  const Switch *first = timeline->first;
  if (early) {
    call_error(call, "%s is before table \"%s\" was tracked; its history starts at seq %lld%s%s",
               what, timeline->table, first ? first->seq : timeline->since, first ? ", " : "",
               first ? first->time : "");
  } else if (last && !last->on) {
    call_error(call, "table \"%s\" was not tracked at %s; its history stops at seq %lld, %s",
               timeline->table, what, last->seq, last->time);
  }
}

/* Returns the seq up to which the table is pruned, and fails if the point is before that. The point
 * is given as a time or as a seq, with INT64_MAX for the other. */
static sqlite3_int64 require_unpruned(Call *call, const Timeline *timeline, sqlite3_int64 unix_ms,
                                      sqlite3_int64 seq, const char *what) {
  enum { LAST_SEQ, BEFORE, BEFORE_MS };
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *prune = query(call, SQL(asof_exact_from), "i", timeline->table_id);
  sqlite3_int64 horizon = query_row(call, prune) ? sqlite3_column_int64(prune, LAST_SEQ) : 0;
  if (horizon && (seq < horizon || unix_ms < sqlite3_column_int64(prune, BEFORE_MS))) {
    call_error(call, "%s is in history that is pruned; it now starts at seq %lld, %s", what,
               horizon, query_column(call, prune, BEFORE));
  }
  call_unwind(call, mark);
  return horizon;
}

/* The rows of a baseline were all there before its first entry, so it is taken whole. */
static sqlite3_int64 round_up(Call *call, const Timeline *timeline, sqlite3_int64 seq) {
  if (timeline->first && seq < timeline->first->seq) seq = timeline->first->seq;
  return query_int(call, SQL(asof_end_of_change), "i", seq);
}

static sqlite3_int64 at_seq(Call *call, const Timeline *timeline, sqlite3_int64 seq,
                            const char *what) {
  sqlite3_int64 end = newest_seq(call);
  if (seq > end) {
    call_error(call, "%s is yet to come; the log ends at seq %lld", what, end);
  }
  require_unpruned(call, timeline, INT64_MAX, seq, what);
  const Switch *last = NULL;
  for (const Switch *next = timeline->switches; next; next = next->next) {
    if (next->on ? next->seq <= seq : next->seq < seq) last = next;
  }
  require_tracked(call, timeline, last, seq < timeline->since, what);
  return round_up(call, timeline, seq);
}

static sqlite3_int64 at_time(Call *call, const Timeline *timeline, const char *time,
                             const char *what) {
  sqlite3_int64 unix_ms = time_parse(call, time), seq = log_seq_at(call, unix_ms);
  sqlite3_int64 horizon = require_unpruned(call, timeline, unix_ms, INT64_MAX, what);
  if (seq < horizon) seq = horizon;
  const Switch *last = NULL;
  for (const Switch *next = timeline->switches; next; next = next->next) {
    if (next->unix_ms <= unix_ms) last = next;
  }
  bool early = timeline->first ? unix_ms < timeline->first->unix_ms : seq < timeline->since;
  require_tracked(call, timeline, last, early, what);
  return round_up(call, timeline, seq);
}

static sqlite3_int64 at_given_time(Call *call, const Timeline *timeline, const char *time) {
  return at_time(call, timeline, time, call_printf(call, "the time \"%s\"", time));
}

static sqlite3_int64 at_given_seq(Call *call, const Timeline *timeline, const char *text) {
  sqlite3_int64 seq = log_read_seq(call, text);
  return at_seq(call, timeline, seq, call_printf(call, "seq %lld", seq));
}

static sqlite3_int64 before_turn(Call *call, const Timeline *timeline, const char *turn,
                                 const char *session) {
  const char *what = call_printf(call, "the start of turn \"%s\"", turn);
  const char *own_schema = call->schema;
  Target target = {.kind = "turn", .id = turn, .session = session};
  target_locate(call, &target);
  const char *created_at = query_text(call, SQL(asof_turn_time), "tt", turn, target.session);
  bool elsewhere = call_ok(call) && strcmp(call->schema, own_schema) != 0;
  call->schema = own_schema;

  target_require_unpruned(call, &target, SQL(pruned_reach_of_target));
  sqlite3_stmt *effect = target_query(call, &target, SQL(asof_first_effect));
  sqlite3_int64 first = query_row(call, effect) ? sqlite3_column_int64(effect, 0) : 0;
  if (created_at && (!first || elsewhere)) {
    /* This database knows nothing of the sub-agents in another, which may have written first. */
    sqlite3_int64 start = at_time(call, timeline, created_at, what);
    if (!first || start < first) return start;
  }
  if (!first) {
    call_error(call, "turn \"%s\" changed nothing in database \"%s\"; give a time", turn,
               own_schema);
  }
  return at_seq(call, timeline, first - 1, what);
}

sqlite3_int64 point_of_arguments(Call *call, const Timeline *timeline, const Arguments *arguments) {
  if (!call_ok(call)) return 0;
  if (arguments->seq) return at_given_seq(call, timeline, arguments->seq);
  if (arguments->time) return at_given_time(call, timeline, arguments->time);
  return before_turn(call, timeline, arguments->turn, arguments->session);
}

sqlite3_int64 point_of_value(Call *call, const Timeline *timeline, sqlite3_value *value) {
  if (!call_ok(call)) return 0;
  bool is_text = sqlite3_value_type(value) == SQLITE_TEXT;
  const char *text = required_text(call, call_copy_value(call, value), "the point");
  if (!call_ok(call)) return 0;
  if (is_text && !time_is_number(text)) return at_given_time(call, timeline, text);
  return at_given_seq(call, timeline, text);
}
