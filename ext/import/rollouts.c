/* Joining Codex's files, which can be imported in any order.
 *
 * With paginated history, an edit or a fork copies nothing. It starts a new file, or rollout, whose
 * header names the rollout that it goes on from, and the ordinal of the first line that it drops:
 *
 *   rollout A, of thread T:                 u1 (3)  m1 (4)  u2 (8)  m2 (9)
 *   rollout B, of thread T, from A below 7:                 u3 (9)  m3 (10)
 *
 * Each file is stored as if nothing came before it, and behalf_rollouts keeps its ordinals. Once
 * both are there, u3 is put after m1, and its turn becomes an edit of u2's. */

#include "import/importer.h"
#include "schema/install.h"

static void note_rollout(Importer *importer, Arena *arena, const Session *session) {
  enum { MEMBER_SIZE = 48 };
  const Rollout *rollout = &session->rollout;
  const Turn *turn = session->turns;
  size_t size = sizeof "{}";
  for (const Message *m = session->messages; m; m = m->next) size += MEMBER_SIZE;
  char *json = arena_alloc(arena, size), *at = json;
  if (!json) return;
  *at++ = '{';
  for (const Message *m = session->messages; m; m = m->next) {
    at += strlen(sqlite3_snprintf(MEMBER_SIZE, at, "\"%lld\":%lld%s", m->ordinal, m->seq,
                                  m->next ? "," : ""));
  }
  *at = '}';
  query_run(importer->call, SQL(note_rollout), "kikkkikiki", rollout->id, rollout->start,
            rollout->base, session->id, importer->path, session->time,
            turn && !turn->after ? turn->claim.id : NULL,
            session->messages ? session->messages->seq : 0, json, session->version.revision);
}

static void report_missing_base(Importer *importer, const Rollout *rollout) {
  static const char reason[] =
      "goes on from a file that is missing; import the thread's other files";
  Call *call = importer->call;
  query_run(call, SQL(clear_missing_base), "kik", rollout->id, rollout->start, reason);
  if (!query_int(call, SQL(base_is_missing), "ki", rollout->id, rollout->start)) return;
  query_run(call, SQL(note_skipped), "kik", importer->path, (sqlite3_int64)1, reason);
  importer->counts.notices++;
}

/* Joins the rollout in a row of listed_rollouts to its base. Of a session that is not movable, only
 * the rows that `stored` has just added may change. */
static void join_rollout(Importer *importer, sqlite3_stmt *row, const Session *stored) {
  enum { ID, START, SESSION };
  Call *call = importer->call;
  const char *id = query_column(call, row, ID), *session = query_column(call, row, SESSION);
  sqlite3_int64 start = sqlite3_column_int64(row, START);
  if (!id || !session) return;
  bool is_stored = strcmp(id, stored->rollout.id) == 0 && start == stored->rollout.start;
  bool movable = query_int(call, SQL(session_is_movable), "k", session);
  if (!movable && !is_stored) return;

  const char *cut = query_text(call, SQL(rollout_cut), "ki", id, start);
  int moved = 0;
  if (movable || (stored->turns && !stored->turns->claim.owner))
    query_run(call, SQL(join_first_turn), "kik", id, start, cut);
  if (cut && (movable || (stored->messages && !stored->messages->claim.owner)))
    moved += query_run(call, SQL(join_first_message), "kik", id, start, cut);
  if (!query_int(call, SQL(session_was_continued), "k", session))
    moved += query_run(call, SQL(join_tip), "kik", id, start, cut);
  if (moved) relink_with_heirs(importer, session);
}

static void join_rollouts(Importer *importer, Arena *arena, const Session *session) {
  Call *call = importer->call;
  note_rollout(importer, arena, session);
  report_missing_base(importer, &session->rollout);
  if (query_int(call, SQL(session_is_movable), "k", session->id))
    query_run(call, SQL(number_turns_by_time), "k", session->id);
  sqlite3_stmt *row = query(call, SQL(listed_rollouts), "t",
                            query_text(call, SQL(rollouts_to_join), "k", session->id));
  while (query_row(call, row)) join_rollout(importer, row, session);
}

/* While a parent is imported only in part, nothing shows that two of its forks copied the same
 * prompt from the rest of it, so one of them stores that prompt under a prefixed id. Now that the
 * ancestor has the prompt, the heir's row gives way. Returns how many rows did. */
static int drop_copies(Importer *importer, Arena *arena, const char *heir, const char *ancestor) {
  static const struct {
    Sql find, drops[3], repoints[6];
  } kinds[] = {{SQL(copied_messages),
                {SQL(drop_copied_tool_blocks), SQL(drop_copied_message)},
                {SQL(rename_message), SQL(rename_message_in_turns), SQL(rename_tip)}},
               {SQL(copied_turns),
                {SQL(drop_copied_turn)},
                {SQL(rename_turn), SQL(rename_turn_in_feed), SQL(rename_turn_in_requests),
                 SQL(rename_turn_in_sessions)}},
               {SQL(copied_responses), {SQL(withdraw_response)}, {NULL}}};
  Call *call = importer->call;
  int dropped = 0;
  for (size_t i = 0; i < COUNT(kinds); i++) {
    for (const char *id; (id = query_text(call, kinds[i].find, "kk", heir, ancestor)); dropped++) {
      const char *copy = arena_printf(arena, "%s/%s", heir, id);
      query_run(call, SQL(keep_feed_clock), "k", heir);
      for (const Sql *step = kinds[i].drops; *step; step++) query_run(call, *step, "k", copy);
      for (const Sql *step = kinds[i].repoints; *step; step++)
        query_run(call, *step, "kkk", heir, copy, id);
    }
  }
  return dropped;
}

void rollouts_join(Importer *importer, Arena *arena, const Session *session) {
  Call *call = importer->call;
  if (importer->format != codex_format()) return;
  for (const Name *heir = query_names(call, SQL(movable_descendants), "k", session->id).first; heir;
       heir = heir->next) {
    if (drop_copies(importer, arena, heir->text, session->id))
      relink_with_heirs(importer, heir->text);
  }
  if (session->rollout.id) schema_require(call, PIECE(rollouts));
  if (session->rollout.id) join_rollouts(importer, arena, session);
  const char *title = query_text(call, SQL(early_title), "k", session->id);
  if (!title) return;
  query_run(call, SQL(title_session), "kkb", session->id, title, false);
  query_run(call, SQL(drop_early_title), "k", session->id);
}
