#include "base/pieces.h"

#include <string.h>

Pieces pieces_named(Text name) {
  PieceList all = pieces_all();
  for (size_t i = 0; i < all.count; i++) {
    if (text_equal(text_of((const char *)all.first[i].name), name)) return 1U << i;
  }
  return 0;
}

Pieces pieces_only(PieceName name) {
  return pieces_named(text_of((const char *)name));
}

static bool is_on_main(const Call *call) {
  return strcmp(call->schema, "main") == 0;
}

Pieces pieces_present(Call *call) {
  if (call->assumed_pieces) return call->assumed_pieces;
  if (call->conn->pieces_of_main && is_on_main(call)) return call->conn->pieces_of_main;
  Pieces pieces = pieces_all().read(call);
  pieces_remember(call, pieces);
  return pieces;
}

void pieces_remember(Call *call, Pieces pieces) {
  if (is_on_main(call)) call->conn->pieces_of_main = call_ok(call) ? pieces : 0;
}
