/* A message's content, and the tool calls and results in it. */
#ifndef BEHALF_IMPORT_FORMATS_CONTENT_H
#define BEHALF_IMPORT_FORMATS_CONTENT_H

#include "import/input/json.h"

/* A row of behalf_tool_blocks. For a message that is announced, sql/conversation/tools.sql finds
 * these by parsing the content, which an import has no time to do twice. tests/import/model.test
 * holds the two to the same results. */
typedef struct ToolBlock {
  const char *call_id, *shape, *name;
  bool is_result;
  int is_error; /* -1 if it does not say */
  int index;    /* in the content's array; -1 if the content is the block */
  struct ToolBlock *next;
} ToolBlock;

typedef struct Content {
  Text text;
  bool is_json;
  int blocks; /* how many, if it is an array */
  ToolBlock *tools;
} Content;

/* A string is text, and anything else is kept as it is written. */
PRIVATE Content content_read(Arena *arena, const Json *value);

/* The same, but an array of one plain text block is that text. For prompts. */
PRIVATE Content content_read_words(Arena *arena, const Json *value);

/* Content in pieces, newest first: a response that was written a block at a time. */
typedef struct Piece {
  Content content;
  sqlite3_int64 time;
  struct Piece *earlier;
} Piece;

/* Adds a piece, unless it was written before at that same time. One that repeats the last piece and
 * goes on takes its place. */
PRIVATE void pieces_add(Piece **pieces, Piece *piece);

PRIVATE Content pieces_join(Arena *arena, Piece *pieces);

/* Whether it makes a call that something else must answer. */
PRIVATE bool content_awaits_result(const Content *content);

/* Whether it opens with a tool's result. */
PRIVATE bool content_is_result(const Content *content);

/* The text of the first block that has any, or the string itself, as JSON. */
PRIVATE const Json *first_text(const Json *content);

/* Whether a string opens with one of the prefixes, which have no escape and end in NULL. */
PRIVATE bool opens_with(const Json *string, const char *const *prefixes);

PRIVATE bool closes_with(const Json *string, const char *suffix);

#endif
