/* An undo's look at the live rows, before it writes. */
#include "capture/describe.h"
#include "capture/replay.h"
#include "undo/stages.h"

void verify_rows(Call *call, const Plan *plan) {
  for (const UndoTable *table = plan->tables; table; table = table->next) {
    Cleanup *mark = call->cleanups;
    Fields *description = describe_rows(call, table->tracking);
    Replay *replay = replay_new(call, table->tracking, description);
    sqlite3_stmt *live = query_for(call, SQL(live_row), description);
    for (const Row *row = plan->rows; row && call_ok(call); row = row->next) {
      if (row->table != table || row->skipped || row->displaced) continue;
      query_bind(call, live, "v", row->key);
      if (replay_next(call, replay, live) ? replay_agrees(replay) : !row->alive) continue;
      call_error(
          call,
          "row %!.200s of \"%s\" is not as history has it, so nothing was undone; see behalf_check",
          value_quoted(call, row->key), table->tracking->table->name);
    }
    call_unwind(call, mark);
  }
}
