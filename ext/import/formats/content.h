/* A message's content, and the tool calls and results in it. */
#ifndef BEHALF_IMPORT_FORMATS_CONTENT_H
#define BEHALF_IMPORT_FORMATS_CONTENT_H

#include "import/input/json.h"

/* A row of behalf_tool_blocks. For an announced message, sql/conversation/stored/tools.sql finds
 * the blocks by parsing the content, but a second parse would slow an import.
 * tests/import/model.test checks that the two ways agree. */
typedef struct ToolBlock {
  const char *call_id, *shape, *name;
  bool is_result;
  int is_error; /* -1 if the block does not say */
  int index;    /* in the content's array; -1 if the content is the block */
  struct ToolBlock *next;
} ToolBlock;

/* Whether a block is a call or a result in a message of that role. Only the assistant makes calls,
 * and a message that is said to answer the call `answers`, which may be NULL, answers no other. */
PRIVATE bool tool_block_counts(const ToolBlock *tool, const char *role, const char *answers);

typedef struct Content {
  Text text;
  bool is_json;
  int blocks; /* how many, if it is an array */
  ToolBlock *tools;
} Content;

/* A JSON string becomes plain text. Any other value is kept as JSON, as it is written. */
PRIVATE Content content_read(Arena *arena, const Json *value);

/* Like content_read(), but an array of one plain text block becomes that text. For prompts. */
PRIVATE Content content_read_words(Arena *arena, const Json *value);

/* Part of a response that was written a few blocks at a time. The list has the newest first. */
typedef struct Piece {
  Content content;
  sqlite3_int64 time;
  struct Piece *earlier;
} Piece;

/* Adds a piece, unless it repeats an earlier piece that has the same time or has tool blocks. A
 * piece that starts with all the blocks of the newest piece replaces that piece. */
PRIVATE void pieces_add(Piece **pieces, Piece *piece);

PRIVATE Content pieces_join(Arena *arena, Piece *pieces);

/* Whether the content has more tool calls than tool results. */
PRIVATE bool content_awaits_result(const Content *content);

/* Whether the content's first block is a tool's result. */
PRIVATE bool content_is_result(const Content *content);

/* The JSON string of the first block that has text, or `content` itself if that is a string. */
PRIVATE const Json *first_text(const Json *content);

/* Whether a string starts with any prefix in a list that ends in NULL. Escapes are not decoded. */
PRIVATE bool opens_with(const Json *string, const char *const *prefixes);

PRIVATE bool closes_with(const Json *string, const char *suffix);

#endif
