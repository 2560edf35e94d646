/* All that a database can have of ours. Like ext/behalf.c, this file knows all the subjects. */
#include "base/pieces.h"

#include "guard/guard.h"
#include "schema/install.h"

/* In the order in which they are made. Files list these names in this order, so a new piece goes
 * last. sql/behalf.sql has the templates. */
static const SchemaPiece all_pieces[] = {
    {PIECE(history), PIECE_PART, .objects = SQL(history_piece), .rows = SQL(history_rows),
     .problems = SQL(history_problems)},
    {PIECE(undos), PIECE_STANDARD, .objects = SQL(undo_schema)},
    {PIECE(erasures), PIECE_STANDARD, .objects = SQL(erasures_schema),
     .problems = SQL(erasure_problems)},
    {PIECE(rules), PIECE_PART, .objects = SQL(rules_piece)},
    {PIECE(conversations), PIECE_PART, .objects = SQL(conversations_piece),
     .rows = SQL(conversation_rows), .problems = SQL(conversation_problems)},
    {PIECE(seals), PIECE_PART, .objects = SQL(seals_schema), .needs = {PIECE(erasures)}},
    {PIECE(imports), PIECE_PART, .objects = SQL(imports_schema), .needs = {PIECE(conversations)}},
    {PIECE(reports), PIECE_PART, .objects = SQL(reports_piece),
     .needs = {PIECE(rules), PIECE(conversations)}},
    {PIECE(erase_deleted), PIECE_OPTIONAL, .objects = SQL(erase_deleted_schema),
     .needs = {PIECE(erasures)}},
    {PIECE(undone), PIECE_OPTIONAL, .objects = SQL(undone_schema), .needs = {PIECE(undos)}},
    {PIECE(grants), PIECE_OPTIONAL, .objects = SQL(grants_piece), .problems = SQL(grant_problems),
     .describe = grants_describe},
    {PIECE(rollouts), PIECE_OPTIONAL, .objects = SQL(rollouts_schema), .needs = {PIECE(imports)}},
    {PIECE(prices), PIECE_OPTIONAL, .objects = SQL(prices_schema), .needs = {PIECE(conversations)}},
};

PieceList pieces_all(void) {
  return (PieceList){all_pieces, COUNT(all_pieces), schema_read_pieces};
}
