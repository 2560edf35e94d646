/* Claude Code's transcripts: JSON Lines that form a tree. claude_code.c reads the lines, and
 * claude_code_tree.c makes conversations of them. */
#ifndef BEHALF_IMPORT_FORMATS_CLAUDE_CODE_H
#define BEHALF_IMPORT_FORMATS_CLAUDE_CODE_H

#include "import/formats/format.h"
#include "import/formats/tree.h"

typedef enum LineKind {
  LINE_LINK,     /* no message, but other lines may hang on it */
  LINE_PROMPT,   /* typed, or delegated to a sub-agent */
  LINE_COMMAND,  /* a command or a notification: a prompt only if the model answers it */
  LINE_RESPONSE, /* some blocks of one */
  LINE_RESULT,   /* a tool's, a summary of the conversation, or words sent during a turn */
  LINE_CLIENT    /* the client's own text */
} LineKind;

/* An API response, which all of its lines share. */
typedef struct Reply {
  const char *model;
  sqlite3_int64 tokens[TOKEN_KINDS];
  Piece *pieces;
  struct ClaudeLine *first; /* of its lines, once one is placed */
} Reply;

/* A call of the tool that starts sub-agents. */
typedef struct Delegation {
  const char *id;
  struct ClaudeLine *line;
  struct Delegation *next; /* with the same prompt */
} Delegation;

typedef struct ClaudeLine {
  Node node;
  LineKind kind;
  Message *message;
  Reply *reply;
  Piece piece;
  const char *outcome; /* that it gives its turn */
  const char *prompt_id, *copied_from;
  bool is_sidechain, is_root;
  const char *agent;
  const char *spawned_agent, *spawning_call;

  /* Set as the line is placed. */
  struct ClaudeBranch *branch;
  struct ClaudeLine **siblings; /* the last prompt under its nearest conversational ancestor */
  struct ClaudeLine *prompt_below;
} ClaudeLine;

typedef struct ClaudeFile {
  Tree tree;
  Map replies;     /* the first line of each, by its id */
  Map delegations; /* by prompt */
  const char *last_session_id, *forked_from;
  bool stem_is_named; /* by a line, as its session */
  sqlite3_uint64 first_hash;
  const char *custom_title, *ai_title;
  Map summaries; /* by the line that each sums up to */
} ClaudeFile;

PRIVATE void claude_code_finish(Transcript *transcript, void *state);

#endif
