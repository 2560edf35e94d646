#include "rules/order.h"

#include "schema/objects.h"

enum { RANKS = 3 };

bool order_matters(const Tracking *tracking) {
  for (int i = 0; i < tracking->table->column_count; i++) {
    if (tracking->places[i].rewritten) return true;
  }
  return false;
}

/* A trigger of a higher rank must be newer. */
static int rank_of(const Object *trigger, bool rules_write) {
  const char *name = trigger->name;
  if (sqlite3_strglob("behalf_rule_[0-9]*", name) == 0) return 1;
  bool records = sqlite3_strglob("behalf_[0-9]*", name) == 0;
  return records == rules_write ? 0 : 2;
}

/* The lowest rank that has a trigger older than one of a lower rank, or RANKS. */
static int first_misplaced_rank(const Object *triggers, bool rules_write) {
  int misplaced = RANKS;
  for (const Object *older = triggers; older; older = older->next) {
    int rank = rank_of(older, rules_write);
    for (const Object *newer = older->next; newer && rank < misplaced; newer = newer->next) {
      if (rank > rank_of(newer, rules_write)) misplaced = rank;
    }
  }
  return misplaced;
}

bool order_is_right(Call *call, const Tracking *tracking) {
  return first_misplaced_rank(triggers_on(call, tracking->table->name), order_matters(tracking)) ==
         RANKS;
}

void order_restore(Call *call, const Tracking *tracking) {
  const Object *triggers = triggers_on(call, tracking->table->name);
  bool rules_write = order_matters(tracking);
  for (int rank = first_misplaced_rank(triggers, rules_write); rank < RANKS; rank++) {
    for (const Object *trigger = triggers; trigger; trigger = trigger->next) {
      if (rank_of(trigger, rules_write) == rank) object_replace(call, trigger);
    }
  }
}
