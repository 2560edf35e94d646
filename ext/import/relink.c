/* Repairing sessions after their messages have moved. claims.c has an example. */
#include "import/importer.h"

/* Recomputes the positions of the sessions' messages, from the first of each branch down. */
static void reposition(Call *call, Names sessions) {
  Arena arena = {.call = call};
  Tree tree = {0};
  sqlite3_stmt *row = query(call, SQL(messages_of_sessions), "t", json_of_names(call, sessions));
  while (query_row(call, row)) {
    Node *node =
        ARENA_NEW(&arena, Node, .id = query_column(call, row, 0), query_column(call, row, 1));
    if (node) tree_add(&arena, &tree, node);
  }
  for (Node **at = tree_sort(&arena, &tree); at && *at; at++)
    query_run(call, SQL(reposition_message), "k", (*at)->id);
  arena_clear(&arena);
}

void relink(Importer *importer, Names sessions, bool moved) {
  Call *call = importer->call;
  for (const Name *session = sessions.first; session; session = session->next) {
    if (!query_int(call, SQL(session_is_movable), "k", session->text)) continue;
    importer->turns -= query_steps(call, SQL(detach_session), "k", session->text);
    query_run(call, SQL(renumber_turns), "k", session->text);
  }
  if (moved) reposition(call, sessions);
  for (const Name *session = sessions.first; session; session = session->next)
    query_steps(call, SQL(attach_session), "ki", session->text, importer->clock);
}

void relink_with_heirs(Importer *importer, Names sessions) {
  Call *call = importer->call;
  if (sessions.first)
    relink(importer, query_names(call, SQL(with_inheritors), "t", json_of_names(call, sessions)),
           true);
}
