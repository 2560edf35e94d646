/* Other people's work among the changes that a restore takes back.
 *
 * A restore is told only a point, and takes back every change since. Whoever made the first of
 * those did what is to be mended. A change by anyone else, apart from the caller, may be good work
 * that the caller does not know of, so it is a conflict. */
#include "undo/later.h"
#include "undo/stages.h"

/* Whether the change still counts, and does not just take back another of the plan's. */
static bool is_standing_work(Call *call, Plan *plan, sqlite3_int64 seq) {
  Fate fate = fate_of(call, plan, seq);
  return fate == FATE_STANDS ||
         (fate == FATE_UNDOES_EARLIER && fate_of(call, plan, plan->steps[0].seq) != FATE_UNDONE);
}

void others_find(Call *call, Plan *plan, sqlite3_int64 last_seq) {
  const char *caller = query_text(call, SQL(present_actor), "");
  sqlite3_int64 first = 0;
  int kept = 0;
  for (int i = 0; i < plan->step_count; i++) {
    const Step *step = &plan->steps[i];
    bool stands = step->seq <= last_seq && is_standing_work(call, plan, step->seq);
    if (stands && !first) first = step->seq;
    bool foreign = stands && query_int(call, SQL(is_by_another), "iit", step->seq, first, caller);
    if (foreign) plan_overwrite(call, plan, step);
    if (!foreign || plan->on_conflict == ON_CONFLICT_FORCE) plan->steps[kept++] = *step;
  }
  plan->step_count = kept;
}
