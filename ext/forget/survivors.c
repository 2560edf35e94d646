#include "forget/forget.h"

#include <stdint.h>

#include "base/query.h"
#include "capture/log.h"

/* The columns of the template entries_of_row. */
enum { SEQ, OP, PART, MASK_BITS, OLD_KEY };

/* Each is a bit for each slot. */
typedef struct Part {
  uint32_t valued, live;
  uint32_t open; /* the cells of the present row whose last change is yet to be met */
} Part;

typedef struct Walk {
  sqlite3_int64 table_id;
  Part *parts;
  int part_count;
  sqlite3_stmt *entries, *spare, *spare_but;
} Walk;

static void load_parts(Call *call, Walk *walk, sqlite3_int64 horizon) {
  enum { NUMBER, VALUED, LIVE };
  sqlite3_stmt *slots = query(call, SQL(slots_of_parts), "ii", walk->table_id, horizon);
  bool found = query_row(call, slots);
  walk->part_count = found ? sqlite3_column_int(slots, NUMBER) + 1 : 1;
  walk->parts = call_alloc(call, (size_t)walk->part_count * sizeof(Part));
  for (; found && walk->parts; found = query_row(call, slots)) {
    walk->parts[sqlite3_column_int(slots, NUMBER)] =
        (Part){.valued = (uint32_t)sqlite3_column_int(slots, VALUED),
               .live = (uint32_t)sqlite3_column_int(slots, LIVE)};
  }
}

static void spare(Call *call, const Walk *walk, sqlite3_int64 seq, uint32_t but) {
  sqlite3_stmt *stmt = but ? walk->spare_but : walk->spare;
  query_bind(call, stmt, but ? "ii" : "i", seq, (sqlite3_int64)but);
  query_row(call, stmt);
}

/* Goes on under the key that the row came from. Without its VACATE, that key would seem in use. */
static void follow_old_key(Call *call, const Walk *walk, sqlite3_int64 seq) {
  Cleanup *mark = call->cleanups;
  sqlite3_value *key = call_copy_value(call, sqlite3_column_value(walk->entries, OLD_KEY));
  spare(call, walk, query_int(call, SQL(find_vacate), "ivi", walk->table_id, key, seq), 0);
  query_bind(call, walk->entries, "ivi", walk->table_id, key, seq - 1);
  call_unwind(call, mark);
}

/* Entries come newest first, and a change's parts before its head. */
static void walk_row(Call *call, Walk *walk) {
  sqlite3_stmt *entry = walk->entries;
  for (int i = 0; i < walk->part_count; i++) walk->parts[i].open = walk->parts[i].live;
  bool met_whole_row = false, needs_head = false;
  while (query_row(call, entry)) {
    sqlite3_int64 seq = sqlite3_column_int64(entry, SEQ);
    int op = sqlite3_column_int(entry, OP), number = sqlite3_column_int(entry, PART);
    if (op < 0 || seq < 1) break;
    if (number < 0 || number >= walk->part_count) continue;
    Part *part = &walk->parts[number];
    uint32_t mask = (uint32_t)sqlite3_column_int64(entry, MASK_BITS);
    bool head = number == 0, moves = sqlite3_column_type(entry, OLD_KEY) != SQLITE_NULL;
    bool starts = op == OP_INSERT || op == OP_BASELINE;

    if (mask & part->open || (op > 0 && !met_whole_row) ||
        (head && (needs_head || moves || starts))) {
      spare(call, walk, seq, part->valued & ~part->open & (op > 0 ? UINT32_MAX : mask));
      needs_head = !head;
    }
    part->open &= ~mask;
    if (!head) continue;
    if (starts) break;
    met_whole_row |= op > 0;
    if (moves) follow_old_key(call, walk, seq);
  }
}

void survivors_spare(Call *call, sqlite3_int64 table_id, sqlite3_int64 horizon) {
  Cleanup *mark = call->cleanups;
  Walk walk = {.table_id = table_id,
               .entries = query(call, SQL(entries_of_row), ""),
               .spare = query(call, SQL(spare_entry), ""),
               .spare_but = query(call, SQL(spare_entry_but), "")};
  load_parts(call, &walk, horizon);
  sqlite3_stmt *keys = query(call, SQL(keys_alive_at), "ii", table_id, horizon);
  while (walk.parts && query_row(call, keys)) {
    query_bind(call, walk.entries, "ivi", table_id, sqlite3_column_value(keys, 0), horizon);
    walk_row(call, &walk);
  }
  call_unwind(call, mark);
}
