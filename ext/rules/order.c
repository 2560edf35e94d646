#include "rules/order.h"

#include "base/query.h"
#include "base/token.h"
#include "schema/objects.h"

typedef struct Trigger {
  const char *name, *sql;
  int rank; /* a higher one must be newer */
  struct Trigger *newer;
} Trigger;

enum { RANKS = 3 };

bool order_matters(const Tracking *tracking) {
  for (int i = 0; i < tracking->table->column_count; i++) {
    if (tracking->places[i].rewritten) return true;
  }
  return false;
}

static int rank_of(const char *name, bool rules_write) {
  if (sqlite3_strglob("behalf_rule_[0-9]*", name) == 0) return 1;
  bool records = sqlite3_strglob("behalf_[0-9]*", name) == 0;
  return records == rules_write ? 0 : 2;
}

/* Oldest first. */
static Trigger *load(Call *call, const Tracking *tracking) {
  Trigger *first = NULL, **link = &first;
  sqlite3_stmt *stmt = query(call, SQL(triggers_of_table), "t", tracking->table->name);
  while (query_row(call, stmt)) {
    Trigger *trigger = call_alloc(call, sizeof *trigger);
    const char *name = query_column(call, stmt, 0), *sql = query_column(call, stmt, 1);
    if (!trigger || !name || !sql) continue;
    *trigger = (Trigger){name, sql, rank_of(name, order_matters(tracking)), NULL};
    *link = trigger;
    link = &trigger->newer;
  }
  return call_ok(call) ? first : NULL;
}

/* The lowest rank that has a trigger older than one of a lower rank, or RANKS. */
static int first_misplaced_rank(const Trigger *triggers) {
  int misplaced = RANKS;
  for (const Trigger *a = triggers; a; a = a->newer) {
    for (const Trigger *b = a->newer; b; b = b->newer) {
      if (a->rank > b->rank && a->rank < misplaced) misplaced = a->rank;
    }
  }
  return misplaced;
}

bool order_is_right(Call *call, const Tracking *tracking) {
  return first_misplaced_rank(load(call, tracking)) == RANKS;
}

/* SQLite stores "CREATE TRIGGER " and the statement from the trigger's name on. Only that one
 * statement is run, whatever the file has after it. */
static void create_again(Call *call, const Trigger *trigger) {
  Token name = token_next(token_next(token_first(trigger->sql)));
  const char *sql = call_printf(call, "CREATE TRIGGER \"%w\".%s", call->schema, name.start);
  object_drop(call, "trigger", trigger->name);
  object_create(call, &(Object){.sql = sql});
}

void order_restore(Call *call, const Tracking *tracking) {
  const Trigger *triggers = load(call, tracking);
  for (int rank = first_misplaced_rank(triggers); rank < RANKS; rank++) {
    for (const Trigger *trigger = triggers; trigger; trigger = trigger->newer) {
      if (trigger->rank == rank) create_again(call, trigger);
    }
  }
}
