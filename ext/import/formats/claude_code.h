/* Claude Code's transcripts are JSON Lines. Each line names its parent, so they form a tree:
 *
 *   {"type":"user","uuid":"u1","parentUuid":null,"message":{"content":"Hello"}}
 *   {"type":"assistant","uuid":"a1","parentUuid":"u1","message":{"id":"m1","content":[...]}}
 *
 * A response can be many lines with one `message.id`. A sub-agent's lines have `isSidechain`.
 * claude_code.c reads the lines, and claude_code_tree.c makes sessions of them. */
#ifndef BEHALF_IMPORT_FORMATS_CLAUDE_CODE_H
#define BEHALF_IMPORT_FORMATS_CLAUDE_CODE_H

#include "import/formats/format.h"

typedef enum LineKind {
  LINE_LINK,     /* not a message, but may be another line's parent */
  LINE_PROMPT,   /* typed, or delegated to a sub-agent */
  LINE_COMMAND,  /* a command or a notification: a prompt only if the model answers it */
  LINE_RESPONSE, /* some of the blocks of a response */
  LINE_RESULT,   /* a tool's result, a compaction summary, or input sent during a turn */
  LINE_CLIENT    /* text that Claude Code itself wrote */
} LineKind;

/* An API response, or what one line says of it. Its lines come to share one as they are placed. */
typedef struct Reply {
  Response *usage;
  Piece *pieces;
  const char *id, *request;
  sqlite3_int64 inputs, prompts; /* the session's counts of those, at its latest line */
  struct ClaudeLine *first;      /* the first of its lines to be placed in a session */
} Reply;

/* A call of the tool that starts sub-agents. */
typedef struct Delegation {
  const char *id;
  struct ClaudeLine *line;
  struct Delegation *next; /* an earlier call with the same prompt */
} Delegation;

typedef struct ClaudeLine {
  Node node;
  LineKind kind;
  Message *message;
  Reply *reply;
  Piece piece;
  const char *outcome; /* how this line ends its turn, if it does */
  const char *prompt_id, *copied_from;
  Response *side_call; /* a call of the model outside the conversation, such as /compact */
  const char *side_model;
  sqlite3_int64 number;
  bool is_sidechain, is_root, delegates;
  const char *agent, *spawned_agent, *spawning_call;

  /* Set as the line is placed in a session. `prompt_below` is the latest prompt under this line.
   * `siblings` points to that field of the nearest prompt, response or result at or above it. */
  struct ClaudeBranch *branch;
  struct ClaudeLine **siblings, *prompt_below;
  struct ClaudeLine *orphans; /* stands for that field if this line's parent is missing */
} ClaudeLine;

typedef struct ClaudeFile {
  Tree tree;
  Map delegations; /* by prompt */
  const char *last_session_id, *forked_from;
  bool stem_is_named; /* some line's `sessionId` is the file's name */
  sqlite3_uint64 first_hash;
  const char *custom_title, *ai_title;
  const char *called_by, *calling_agent; /* from a sub-agent's meta.json */
  Map summaries;                         /* by the id of the last line that the summary covers */
} ClaudeFile;

/* The `agentId` of the file that logs side calls. It is no sub-agent. */
static inline bool is_side_log(const ClaudeLine *line) {
  return same_id(line->agent, "model-calls");
}

PRIVATE void claude_code_finish(Transcript *transcript, void *state);

#endif
