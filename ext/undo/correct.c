/* Putting right what the app's triggers do during an undo.
 *
 * They fire for an undo's writes as for any, and nothing says that they then do the reverse of what
 * they did for the target. Take one that copies each new message into its thread's `last`, and adds
 * 1 to the thread's `size`. Putting a deleted message back fires it, and changes both cells:
 *
 *   - The target changed `size`, so the undo has restored it already, and restores it once more.
 *   - The target did not change `last`. If nobody else has since, the cell gets back the value
 *     that it had before the undo.
 *   - If another writer has set either, or the target never changed the thread, nothing says which
 *     value is right. The trigger's is right for a count, and the old one for a copy. So the undo
 *     is refused, by side_effects.c. */
#include "undo/stages.h"

/* Correcting one row can fire a trigger that changes another, so a chain of them needs a pass for
 * each link. Triggers that go on for longer than this go round in a circle. */
enum { CORRECTING_PASSES = 50 };

/* Leaves in `values` only those that the row does not have, and returns how many. */
static int keep_differing(Call *call, const Row *row, Values values) {
  bool any = row_differs(call, row, values);
  Values one = values_new(call, row->table);
  int count = 0;
  for (int i = 0; one && i <= row->table->tracking->table->column_count; i++) {
    one[i] = values[i];
    if (!any || !row_differs(call, row, one)) values[i] = NULL;
    count += values[i] != NULL;
    one[i] = NULL;
  }
  return call_ok(call) ? count : 0;
}

/* Writes the values that the row lacks, for as long as that leaves fewer. Naming a column that is
 * right already would fire its UPDATE OF triggers once more. A trigger that always changes the
 * rest again either stamps every update, as with updated_at, or objects to the value. Returns NULL,
 * or else the problem. */
static const char *correct_cells(Call *call, Row *row, Values values, int wrong) {
  for (int before = wrong + 1; wrong > 0 && wrong < before;) {
    const char *problem = row_update(call, row, values);
    if (problem) return problem;
    before = wrong;
    wrong = keep_differing(call, row, values);
  }
  for (int i = 0; i < row->table->tracking->table->column_count; i++) {
    if (values[i] && !column_is_stamped(row->table, i)) {
      return call_printf(call, "cannot be put back (a trigger changes \"%s\" again)",
                         row->table->tracking->table->columns[i].name);
    }
    row->cells[i].stamped |= values[i] != NULL;
  }
  return NULL;
}

/* Returns whether the row needed it. */
static bool correct_row(Call *call, const Attempt *attempt, Row *row, bool is_last_pass) {
  Values values = final_values(call, attempt, row);
  if (!values) return false;
  for (int i = 0; i < row->table->tracking->table->column_count; i++) {
    if (!values[i] && !cell_belongs_to_others(row, i)) values[i] = row->cells[i].stood;
    if (row->cells[i].stamped) values[i] = NULL;
  }
  int wrong = keep_differing(call, row, values);
  if (wrong == 0) return false;
  const char *problem = is_last_pass ? "cannot be put back (triggers keep changing it)"
                                     : correct_cells(call, row, values, wrong);
  if (problem) {
    plan_obstacle(call, attempt->plan, row, problem);
    row->skipped = true;
  }
  return true;
}

void correct_rows(Call *call, const Attempt *attempt) {
  bool again = true;
  for (int pass = 1; again && pass <= CORRECTING_PASSES; pass++) {
    again = false;
    for (Row *row = attempt->plan->rows; row; row = row->next) {
      Cleanup *mark = call->cleanups;
      again |= correct_row(call, attempt, row, pass == CORRECTING_PASSES);
      call_unwind(call, mark);
    }
  }
}
