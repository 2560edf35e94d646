/* Values cannot tell whether a change was taken back. A counter that goes from 1 to 2 and is 1
 * again may have had its increment undone, or may count another row by now. So this reads what each
 * later undo was asked to undo. */
#include "undo/later.h"

enum { FATES_PER_PAGE = 4096 };

/* The fate of each seq from the plan's first to the end of the last undo. That may be most of a
 * long log, so a page is made only once a change in it no longer stands. */
typedef struct Fates {
  sqlite3_int64 start, count;
  unsigned char *pages[];
} Fates;

static size_t count_fate_pages(sqlite3_int64 count) {
  return (size_t)(count / FATES_PER_PAGE + 1);
}

void fates_forget(Plan *plan) {
  for (size_t i = 0; plan->fates && i < count_fate_pages(plan->fates->count); i++)
    sqlite3_free(plan->fates->pages[i]);
  sqlite3_free(plan->fates);
  plan->fates = NULL;
}

static void set_fate(Call *call, Fates *fates, sqlite3_int64 first, sqlite3_int64 last, Fate fate) {
  sqlite3_int64 at = first > fates->start ? first - fates->start : 0;
  for (; at < fates->count && fates->start + at <= last && call_ok(call); at++) {
    unsigned char **page = &fates->pages[at / FATES_PER_PAGE];
    if (!*page) *page = zalloc(FATES_PER_PAGE);
    if (*page) {
      (*page)[at % FATES_PER_PAGE] = (unsigned char)fate;
    } else {
      call_out_of_memory(call);
    }
  }
}

/* Marks the `ranges` that an undo took back, up to the undo's own first change. Returns the fate of
 * the undo's own changes. */
static Fate mark_undone(Call *call, Plan *plan, sqlite3_stmt *ranges, sqlite3_int64 undone_at) {
  enum { FIRST, LAST };
  Fate fate = FATE_UNDOES_LATER;
  while (query_row(call, ranges)) {
    sqlite3_int64 first = sqlite3_column_int64(ranges, FIRST);
    sqlite3_int64 last = sqlite3_column_int64(ranges, LAST);
    if (first <= plan->fates->start) fate = FATE_UNDOES_EARLIER;
    set_fate(call, plan->fates, first, last < undone_at ? last : undone_at - 1, FATE_UNDONE);
  }
  return fate;
}

/* The newest undo comes first, because it may have undone an earlier one. */
static void read_fates(Call *call, Plan *plan) {
  enum { KIND, SUBJECT, SESSION, FIRST, LAST, ID };
  sqlite3_int64 start = plan->steps[0].seq;
  sqlite3_int64 end = query_int(call, SQL(end_of_undos), "");
  sqlite3_int64 count = end < start ? 0 : end - start + 1;
  plan->fates = zalloc(sizeof(Fates) + count_fate_pages(count) * sizeof *plan->fates->pages);
  if (!plan->fates) {
    call_out_of_memory(call);
    return;
  }
  plan->fates->start = start;
  plan->fates->count = count;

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
    set_fate(call, plan->fates, first, sqlite3_column_int64(undos, LAST),
             mark_undone(call, plan, ranges, first));
    call_unwind(call, mark);
  }
  call_unwind(call, outer);
}

Fate fate_of(Call *call, Plan *plan, sqlite3_int64 seq) {
  if (!plan->fates) read_fates(call, plan);
  const Fates *fates = plan->fates;
  if (!fates || seq < fates->start || seq - fates->start >= fates->count) return FATE_STANDS;
  const unsigned char *page = fates->pages[(seq - fates->start) / FATES_PER_PAGE];
  return page ? (Fate)page[(seq - fates->start) % FATES_PER_PAGE] : FATE_STANDS;
}
