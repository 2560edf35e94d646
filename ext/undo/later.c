/* Values cannot tell whether a change was taken back. A counter that goes from 1 to 2 and is 1
 * again may have had its increment undone, or may count another row by now. So this reads what each
 * later undo was asked to undo. */
#include "undo/later.h"

static void set_fate(Plan *plan, sqlite3_int64 first, sqlite3_int64 last, Fate fate) {
  sqlite3_int64 start = plan->steps[0].seq;
  if (first < start) first = start;
  if (last >= start + plan->fate_count) last = start + plan->fate_count - 1;
  if (first <= last) memset(plan->fates + (first - start), (int)fate, (size_t)(last - first + 1));
}

/* Marks the `ranges` that an undo took back, up to the undo's own first change. Returns the fate of
 * the undo's own changes. */
static Fate mark_undone(Call *call, Plan *plan, sqlite3_stmt *ranges, sqlite3_int64 undone_at) {
  enum { FIRST, LAST };
  Fate fate = FATE_UNDOES_LATER;
  while (query_row(call, ranges)) {
    sqlite3_int64 first = sqlite3_column_int64(ranges, FIRST);
    sqlite3_int64 last = sqlite3_column_int64(ranges, LAST);
    if (first <= plan->steps[0].seq) fate = FATE_UNDOES_EARLIER;
    set_fate(plan, first, last < undone_at ? last : undone_at - 1, FATE_UNDONE);
  }
  return fate;
}

/* The newest undo comes first, because it may have undone an earlier one. */
static void read_fates(Call *call, Plan *plan) {
  enum { KIND, SUBJECT, SESSION, FIRST, LAST, ID };
  sqlite3_int64 start = plan->steps[0].seq;
  plan->fate_count = query_int(call, SQL(end_of_undos), "") - start + 1;
  if (plan->fate_count < 0) plan->fate_count = 0;
  plan->fates = zalloc((size_t)plan->fate_count + 1);
  if (!plan->fates) call_out_of_memory(call);

  Cleanup *outer = call->cleanups;
  sqlite3_stmt *undos = query(call, SQL(undos_since), "i", start);
  while (query_row(call, undos)) {
    Cleanup *mark = call->cleanups;
    sqlite3_int64 first = sqlite3_column_int64(undos, FIRST);
    if (first < start || fate_of(call, plan, first) == FATE_UNDONE) continue;
    const Target target = {.kind = query_column(call, undos, KIND),
                           .id = query_column(call, undos, SUBJECT),
                           .session = query_column(call, undos, SESSION),
                           .sessionless = true};
    sqlite3_int64 id = sqlite3_column_int64(undos, ID);
    sqlite3_stmt *ranges = query_int(call, SQL(listed_as_undone), "i", id)
                               ? query(call, SQL(listed_as_undone), "i", id)
                               : target_ranges(call, &target);
    set_fate(plan, first, sqlite3_column_int64(undos, LAST),
             mark_undone(call, plan, ranges, first));
    call_unwind(call, mark);
  }
  call_unwind(call, outer);
}

Fate fate_of(Call *call, Plan *plan, sqlite3_int64 seq) {
  if (!plan->fates) read_fates(call, plan);
  sqlite3_int64 offset = seq - plan->steps[0].seq;
  return plan->fates && offset >= 0 && offset < plan->fate_count ? (Fate)plan->fates[offset]
                                                                 : FATE_STANDS;
}
