/* The pieces of our schema, of which a database may have only some.
 *
 * The parts that a user can name are pieces, and so are a few smaller ones that arrive on first
 * use. ext/pieces.c lists them all. SQL asks for one with the section {{#has name}}, and C names
 * one as PIECE(name); sql/check.awk holds both to that list. schema/parts.h installs them. */
#ifndef BEHALF_BASE_PIECES_H
#define BEHALF_BASE_PIECES_H

#include "base/call.h"
#include "base/template.h"
#include "base/text.h"

typedef const struct PieceName *PieceName;

#define PIECE(name) ((PieceName) #name)

/* A bit that is no piece's. It tells "the database has none" from "nobody asked". */
enum { NO_PIECE = 1 << 30 };

typedef enum PieceKind {
  PIECE_PART,     /* a user can name it; a file that names no parts has it */
  PIECE_STANDARD, /* such a file has it too, and any other gets it on first use */
  PIECE_OPTIONAL  /* every file gets it on first use */
} PieceKind;

typedef struct SchemaPiece {
  PieceName name;
  PieceKind kind;
  Sql objects;        /* creates its tables, views, indexes and triggers */
  PieceName needs[2]; /* earlier pieces that come with it; the first piece comes with all */
  Sql rows;     /* optional: puts back the rows that its tables start with, and removes strays */
  Sql problems; /* optional: for behalf_check, with the usual remedy as ?1 */
  const Fields *(*describe)(Call *call); /* optional: fills `objects` from the file's own rows */
} SchemaPiece;

typedef struct PieceList {
  const SchemaPiece *first;
  size_t count;
  Pieces (*read)(Call *call); /* those that the call's database has */
} PieceList;

/* ext/pieces.c defines this function. */
PRIVATE PieceList pieces_all(void);

/* The set of only that piece, which is empty if there is none of that name. */
PRIVATE Pieces pieces_named(Text name);
PRIVATE Pieces pieces_only(PieceName name);

/* Those that the call's database has, or that the call assumes. */
PRIVATE Pieces pieces_present(Call *call);

/* Says what the call's database has just been found to have, or been given. */
PRIVATE void pieces_remember(Call *call, Pieces pieces);

static inline bool pieces_have(Call *call, PieceName name) {
  return pieces_present(call) & pieces_only(name);
}

#endif
