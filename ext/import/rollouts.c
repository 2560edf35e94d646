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

static void note_rollout(Importer *importer, const Session *session) {
  Call *call = importer->call;
  const Rollout *rollout = &session->rollout;
  const Message *first = session->messages;
  schema_require(call, PIECE(rollouts));
  sqlite3_str *seqs = sqlite3_str_new(call->db);
  for (const Message *m = first; m; m = m->next)
    sqlite3_str_appendf(seqs, "%s\"%lld\":%lld", m == first ? "" : ",", m->ordinal, m->seq);
  query_run(call, SQL(note_rollout), "kikkkikiki", rollout->id, rollout->start, rollout->base,
            session->id, importer->path, session->time,
            session->turns && !session->turns->after ? session->turns->claim.id : NULL,
            first ? first->seq : 0, call_take(call, seqs), session->version.revision);
  json_list_add(call, importer->unjoined, session->id);
}

void rollouts_note(Importer *importer, const Session *session) {
  Call *call = importer->call;
  Names heirs = query_names(call, SQL(movable_descendants), "k", session->id), changed = {0};
  for (const Name *heir = heirs.first; heir; heir = heir->next) {
    if (claims_drop_copies(call, heir->text, session->id)) names_add(call, &changed, heir->text);
  }
  relink_with_heirs(importer, changed);
  if (session->rollout.id) note_rollout(importer, session);
  const char *title = query_text(call, SQL(take_early_title), "k", session->id);
  if (title) query_run(call, SQL(title_session), "kkb", session->id, title, false);
}

void rollouts_join(Importer *importer) {
  enum { ID, START, SESSION };
  Call *call = importer->call;
  sqlite3_int64 clock = importer->first_clock;
  Names joined = {0};
  sqlite3_stmt *row =
      query(call, SQL(rollouts_to_join), "t", json_list_text(call, importer->unjoined));
  while (query_row(call, row)) {
    const char *id = query_column(call, row, ID);
    sqlite3_int64 start = sqlite3_column_int64(row, START);
    const char *cut = query_text(call, SQL(rollout_cut), "ki", id, start);
    importer->seen.notices += query_steps(call, SQL(join_rollout), "kiki", id, start, cut, clock);
    names_add(call, &joined, query_column(call, row, SESSION));
  }
  relink_with_heirs(importer, joined);
  if (joined.first)
    query_run(call, SQL(derive_first_turns), "ti", json_of_names(call, joined), clock);
}
