#include "query/functions.h"

#include "capture/replay.h"
#include "capture/subject.h"

/* Walks the live rows, and within each the columns. */
typedef struct Blame {
  Subject *subject;
  Replay *replay;
  sqlite3_stmt *all_rows, *one_row;
  sqlite3_stmt *live; /* one of those two */
  sqlite3_stmt *cell;
  int column;
} Blame;

static void *prepare_blame(Call *call, const char *table) {
  Blame *blame = call_alloc(call, sizeof *blame);
  Subject *subject = subject_open(call, table);
  if (!blame || !subject) return NULL;
  if (!subject->tracked || !subject->tracking) {
    call_error(call, "table \"%s\" is %s; its past is still in behalf_history", table,
               subject->tracking ? "no longer tracked" : "gone");
    return NULL;
  }
  blame->subject = subject;
  blame->replay = replay_new(call, subject->tracking, subject->description);
  blame->all_rows = query_for(call, SQL(live_rows), subject->description);
  blame->one_row = query_for(call, SQL(live_row), subject->description);
  blame->cell = query(call, SQL(blame_cell), "");
  return blame;
}

/* Moves to the next logged cell, and returns whether there is one. */
static bool next_logged_cell(Call *call, Blame *blame) {
  const Tracking *tracking = blame->subject->tracking;
  do {
    if (++blame->column < tracking->table->column_count) continue;
    if (!replay_next(call, blame->replay, blame->live)) return false;
    blame->column = 0;
  } while (!registry_is_logged(tracking, blame->column));
  return true;
}

static bool refill_blame(Call *call, void *state) {
  Blame *blame = state;
  if (!next_logged_cell(call, blame)) return false;
  const Tracking *tracking = blame->subject->tracking;
  const Cell *cell = &blame->replay->cells[blame->column];
  const Place *place = &tracking->places[blame->column];

  /* A value that got there unrecorded is nobody's. */
  bool explained = place->open && !cell->differs;
  query_bind(call, blame->cell, "vtvbi", sqlite3_column_value(blame->live, 0),
             tracking->table->columns[blame->column].name,
             replay_value(blame->replay, blame->live, blame->column),
             place->treatment == TREAT_MASK, explained ? cell->changed_at : 0);
  return call_ok(call);
}

static sqlite3_stmt *start_blame(Call *call, void *state, sqlite3_value **args) {
  Blame *blame = state;
  blame->live = args[1] ? blame->one_row : blame->all_rows;
  sqlite3_reset(blame->live);
  if (args[1])
    query_bind(call, blame->live, "v",
               key_resolve(call, blame->subject->keys, args[1], KEY_OF_LIVE_ROW));
  blame->column = blame->subject->tracking->table->column_count;
  return refill_blame(call, blame) ? blame->cell : NULL;
}

static const RowSource blame_source = {.name = "behalf_blame",
                                       .columns = SQL(blame_columns),
                                       .args = {"table", "key"},
                                       .required_args = 1,
                                       .prepare = prepare_blame,
                                       .start = start_blame,
                                       .refill = refill_blame};

void blame_register(Call *call) {
  rows_register(call, &blame_source);
}
