/* Other people's work among the changes that a restore takes back.
 *
 * A restore is told only a point, and takes back every change since. Whoever made the first of
 * those did what is to be mended, even if that change has been undone. In a dropped table it is the
 * drop that is to be mended. A change by anyone else, apart from the caller, may be good work that
 * the caller does not know of, so it is a conflict. */
#include "undo/later.h"
#include "undo/stages.h"

/* Whether the change still counts, and does not just take back another of the plan's. An undo may
 * have left some of a change's cells, for a conflict or because it was of other columns. */
static bool is_standing_work(Call *call, Plan *plan, sqlite3_int64 seq) {
  Fate fate = fate_of(call, plan, seq);
  if (fate == FATE_UNDONE) return query_int(call, SQL(change_is_still_there), "i", seq);
  return fate == FATE_STANDS ||
         (fate == FATE_UNDOES_EARLIER && fate_of(call, plan, plan->steps[0].seq) != FATE_UNDONE);
}

/* Leaves a step out of the plan. If it was undone in part, so are the later undos in its row, since
 * to reverse one of those would bring the rest of the step back. */
static void leave_step(Call *call, Plan *plan, Step *step) {
  step->done = true;
  if (fate_of(call, plan, step->seq) != FATE_UNDONE) return;
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *entries = query(call, SQL(later_entries_of_key), "i", step->seq);
  while (query_row(call, entries)) {
    Step *later = plan_step(plan, sqlite3_column_int64(entries, 0));
    Fate fate = later ? fate_of(call, plan, later->seq) : FATE_STANDS;
    if (fate == FATE_UNDOES_LATER || fate == FATE_UNDOES_EARLIER) later->done = true;
  }
  call_unwind(call, mark);
}

void others_find(Call *call, Plan *plan, sqlite3_int64 last_seq) {
  if (plan->step_count == 0) return;
  const Step *last = &plan->steps[plan->step_count - 1];
  const UndoTable *dropped = last->seq > last_seq ? last->table : NULL;
  sqlite3_int64 first = 0; /* outside the dropped table */
  for (Step *step = plan->steps; step <= last; step++) {
    if (!first && step->table != dropped) first = step->seq;
    sqlite3_int64 damage = step->table == dropped ? last->seq : first;
    if (!query_int(call, SQL(is_by_another), "ii", step->seq, damage) ||
        !is_standing_work(call, plan, step->seq))
      continue;
    plan_overwrite(call, plan, step);
    if (plan->on_conflict != ON_CONFLICT_FORCE) leave_step(call, plan, step);
  }

  int kept = 0;
  for (int i = 0; i < plan->step_count; i++) {
    if (!plan->steps[i].done) plan->steps[kept++] = plan->steps[i];
  }
  plan->step_count = kept;
  fates_forget(plan);
}
