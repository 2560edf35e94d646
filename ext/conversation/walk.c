/* Following each message's link to the one before takes three searches. But a session's messages
 * are mostly announced in the order of its conversation, so reading its announcements backward
 * takes none. The walk does that for as long as it can prove the result, and then follows the
 * links.
 *
 * The proof: a message keeps its position, so the rows with a greater position than the wanted
 * message are no announcements of it, nor of any message before it. If the first other row is the
 * wanted message, it is therefore that message's latest announcement. */
#include "conversation/walk.h"

#include <string.h>

#include "base/arena.h"

/* The columns of walked_columns. */
enum { WALK_SEQ, WALK_POSITION, WALK_ID, WALK_AFTER, WALK_LIMIT, WALK_ROLE, WALK_TEXT };

/* Reading backward may pass over this many rows of other branches, and one more for each row that
 * it finds, so that it never costs much more than following the links. */
enum { SPARE_ROWS = 32 };

typedef struct Walk {
  Call *call;
  Arena *arena;
  const char *session;
  bool texts;
  const Shown *first;  /* the earliest so far */
  sqlite3_int64 floor; /* the position to walk back to */

  /* The message that is wanted next. Its announcements from seq `limit` on may be of another
   * branch. */
  Text id;
  sqlite3_int64 position, limit;
} Walk;

static Text keep_walked_text(Walk *walk, sqlite3_stmt *row, int column) {
  Text text = query_peek(walk->call, row, column);
  return text.start ? arena_copy(walk->arena, text) : text;
}

static bool walk_is_done(const Walk *walk) {
  return walk->position < walk->floor || !call_ok(walk->call);
}

/* Takes the row for the wanted message, and wants the one before it. */
static void take_row(Walk *walk, sqlite3_stmt *row, sqlite3_int64 seq) {
  Shown *shown = arena_alloc(walk->arena, sizeof *shown);
  if (!shown) return;
  *shown = (Shown){.next = walk->first, .seq = seq, .role = keep_walked_text(walk, row, WALK_ROLE)};
  if (sqlite3_column_type(row, WALK_TEXT) != SQLITE_INTEGER) {
    shown->text = keep_walked_text(walk, row, WALK_TEXT);
  } else if (walk->floor > 1 &&
             (walk->position == walk->floor || sqlite3_column_int(row, WALK_TEXT))) {
    walk->floor = query_int(walk->call, SQL(lowered_floor), "kii", walk->session, seq, walk->floor);
  }
  walk->first = shown;
  walk->id = keep_walked_text(walk, row, WALK_AFTER);
  walk->limit = sqlite3_column_int64(row, WALK_LIMIT);
  walk->position--;
}

static void read_backward(Walk *walk) {
  Call *call = walk->call;
  sqlite3_stmt *row = query(call, SQL(newest_announcements), "kb", walk->session, walk->texts);
  for (sqlite3_int64 spare = SPARE_ROWS;
       spare > 0 && !walk_is_done(walk) && query_row(call, row);) {
    sqlite3_int64 position = sqlite3_column_int64(row, WALK_POSITION);
    if (position > walk->position) {
      spare--;
      continue;
    }
    sqlite3_int64 seq = sqlite3_column_int64(row, WALK_SEQ);
    Text id = query_peek(call, row, WALK_ID);
    if (position < walk->position || seq >= walk->limit || !id.start || !walk->id.start ||
        !text_equal(id, walk->id)) {
      break;
    }
    take_row(walk, row, seq);
    spare++;
  }
  sqlite3_reset(row);
}

static void follow_links(Walk *walk, sqlite3_int64 tip) {
  Call *call = walk->call;
  sqlite3_stmt *row = query(call, SQL(linked_announcements), "kbi", walk->session, walk->texts,
                            walk->first ? walk->first->seq : tip);
  while (!walk_is_done(walk) && query_row(call, row)) {
    if (sqlite3_column_int64(row, WALK_POSITION) != walk->position) continue;
    take_row(walk, row, sqlite3_column_int64(row, WALK_SEQ));
  }
  sqlite3_reset(row);
}

const Shown *walk_conversation(Call *call, const char *session, sqlite3_int64 count, bool texts) {
  enum { CAN_READ_BACKWARD = WALK_ID + 1 };
  if (count == 0) return NULL;
  /* While this stands on its row, all the call's statements see the file in one state. */
  sqlite3_stmt *tip = query(call, SQL(tip_announcement), "t", session);
  Arena *arena = call_alloc(call, sizeof *arena);
  if (!query_sound_row(call, tip)) return NULL;
  *arena = (Arena){.call = call};
  if (!call_defer(call, arena_clear, arena)) return NULL;

  sqlite3_int64 seq = sqlite3_column_int64(tip, WALK_SEQ);
  sqlite3_int64 position = sqlite3_column_int64(tip, WALK_POSITION);
  Walk walk = {.call = call,
               .arena = arena,
               .session = session,
               .texts = texts,
               .floor = position > count ? position - count + 1 : 1,
               .id = query_peek(call, tip, WALK_ID),
               .position = position,
               .limit = seq < INT64_MAX ? seq + 1 : seq};
  if (sqlite3_column_int(tip, CAN_READ_BACKWARD)) read_backward(&walk);
  if (!walk_is_done(&walk)) follow_links(&walk, seq);
  if (!walk_is_done(&walk) || (walk.position < 1 && walk.id.start)) {
    query_sound_row(call, query(call, SQL(broken_link), "i", walk.first ? walk.first->seq : seq));
  }
  return call_ok(call) ? walk.first : NULL;
}
