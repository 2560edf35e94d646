/* What the formats have in common: ids, times, and a message's content with its tool blocks. */
#ifndef BEHALF_IMPORT_FORMATS_CONTENT_H
#define BEHALF_IMPORT_FORMATS_CONTENT_H

#include "base/map.h"
#include "import/input/json.h"

/* The text if it is a valid id (is_bad_id in sql/base/stored/phrases.sql), or else its hash. */
PRIVATE const char *id_from(Arena *arena, Text text);

/* id_from() for the value at a path; NULL if that is empty or not a string. */
PRIVATE const char *id_read(Arena *arena, const Json *value, const char *path);

/* "<scope>/<name>", for a name that is unique only within `scope`. */
PRIVATE const char *id_within(Arena *arena, const char *scope, const char *name);

PRIVATE const char *id_of_hash(Arena *arena, sqlite3_uint64 hash);
PRIVATE bool id_is_uuid(const char *id);

/* Whether there are two ids, and they are equal. */
static inline bool same_id(const char *a, const char *b) {
  return a && b && strcmp(a, b) == 0;
}

/* A time in ISO 8601 or in Unix seconds or milliseconds, as the last; 0 if it is none of them. */
PRIVATE sqlite3_int64 time_read(Arena *arena, const Json *value);

/* When a version 7 UUID was minted; 0 for any other id. */
PRIVATE sqlite3_int64 time_of_uuid(const char *id);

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

/* Whether the content has more tool calls than tool results. */
PRIVATE bool content_awaits_result(const Content *content);

/* Whether the content's first block is a tool's result. */
PRIVATE bool content_is_result(const Content *content);

/* The JSON string of the first or the last block that has text. A string is its own first. */
PRIVATE const Json *block_text(const Json *content, bool last);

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

#endif
