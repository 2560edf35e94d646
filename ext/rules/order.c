#include "rules/order.h"

#include "schema/objects.h"

enum { RANKS = 3 };

bool order_matters(const Tracking *tracking) {
  for (int i = 0; i < tracking->table->column_count; i++) {
    if (tracking->places[i].rewritten) return true;
  }
  return false;
}

/* The triggers on one table. */
typedef struct Order {
  const Object *triggers;
  Names ours;
  bool rules_write;
} Order;

static Order order_read(Call *call, const Tracking *tracking) {
  Order order = {.rules_write = order_matters(tracking)};
  order.triggers = triggers_on(call, tracking->table->name);
  order.ours = query_names(call, SQL(our_triggers_on), "t", tracking->table->name);
  return order;
}

/* A trigger of a higher rank must be newer. */
static int rank_of(const Order *order, const Object *trigger) {
  bool ours = names_have(order->ours, trigger->name);
  if (ours && sqlite3_strglob("behalf_rule_*", trigger->name) == 0) return 1;
  return ours == order->rules_write ? 0 : 2;
}

/* The lowest rank that has a trigger older than one of a lower rank, or RANKS. */
static int first_misplaced_rank(const Order *order) {
  int misplaced = RANKS;
  for (const Object *older = order->triggers; older; older = older->next) {
    int rank = rank_of(order, older);
    for (const Object *newer = older->next; newer && rank < misplaced; newer = newer->next) {
      if (rank > rank_of(order, newer)) misplaced = rank;
    }
  }
  return misplaced;
}

bool order_is_right(Call *call, const Tracking *tracking) {
  const Order order = order_read(call, tracking);
  return first_misplaced_rank(&order) == RANKS;
}

void order_restore(Call *call, const Tracking *tracking) {
  const Order order = order_read(call, tracking);
  for (int rank = first_misplaced_rank(&order); rank < RANKS; rank++) {
    for (const Object *trigger = order.triggers; trigger; trigger = trigger->next) {
      if (rank_of(&order, trigger) == rank) object_replace(call, trigger);
    }
  }
}
