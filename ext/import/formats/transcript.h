/* What a format's reader makes of a file: sessions, with their turns, messages and responses.
 *
 * Everything is in the transcript's arena. A function that returns a pointer returns NULL on
 * failure, and does nothing if given such a NULL. Times are Unix milliseconds, or 0 if unknown. */
#ifndef BEHALF_IMPORT_FORMATS_TRANSCRIPT_H
#define BEHALF_IMPORT_FORMATS_TRANSCRIPT_H

#include "import/formats/content.h"

/* Adds an item, unless it is NULL, to a list that is linked by `next`. */
#define APPEND(first, last, item) \
  ((item) ? (last) = *((first) ? &(last)->next : &(first)) = (item) : NULL)

/* A claim is the id and time that a file gives a message, a turn or a response. It is only a claim
 * because another stored session may have that id already; import/claims.c decides who owns it. */
typedef struct Claim {
  const char *id;
  sqlite3_int64 time;

  /* Unrelated sessions can have this id for different things, so a match alone proves no copy. */
  bool ambiguous;

  struct Owner *owner; /* see import/claims.c */
} Claim;

typedef enum Author {
  BY_NOBODY, /* a tool's result */
  BY_PERSON,
  BY_AGENT,
  BY_CLIENT /* text that the program put into the conversation */
} Author;

typedef struct Message {
  Claim claim;
  const char *role;
  Author author;
  Content content;
  const char *status, *tool_call_id;

  /* For a response, whose id a gateway may give to every other too: something that only this one
   * has, such as its line's id. If the id is taken, the message becomes "<id>/<mark>". */
  const char *mark;

  struct Message *after;
  struct Turn *turn;
  sqlite3_int64 ordinal; /* of its line in a Rollout */
  struct Message *next;

  const char *provider_id; /* the id in the file, if the claim's id had to be changed */

  /* Set by claims.c and store.c, not by a reader. */
  sqlite3_int64 seq, position;
  bool has_grown;   /* the file has longer content than the stored message */
  bool differs;     /* or any other content */
  bool id_collides; /* another session has other text under this id, or under an earlier one */
} Message;

typedef struct Turn {
  Claim claim;
  struct Turn *parent, *previous; /* the one that it replaces, and for Codex the one before it */
  const char *relation;
  Message *prompt, *after;
  const char *outcome; /* if the file says */
  bool answered;       /* its last message so far is a reply that awaits no tool result */
  sqlite3_int64 end_time;
  struct Turn *next;
} Turn;

typedef enum TokenKind {
  TOKENS_INPUT,
  TOKENS_OUTPUT,
  TOKENS_CACHE_READ,
  TOKENS_CACHE_WRITE,
  TOKENS_CACHE_WRITE_1H, /* a part of TOKENS_CACHE_WRITE */
  TOKEN_KINDS
} TokenKind;

#define NO_COUNTS .tokens = {-1, -1, -1, -1, -1}

typedef struct Response {
  Claim claim;
  const char *model, *cost;
  sqlite3_int64 tokens[TOKEN_KINDS]; /* -1 where unknown */
  Message *message;
  Turn *turn;            /* claims.c makes it that of `message`, if there is one */
  bool withdrawn;        /* an earlier import may have stored it, but it now has another id */
  const char *former_id; /* if it has no message: the id that earlier readers gave it */

  /* The API leaves some calls out of the counts of the response that made them: an advisor's, and
   * a compaction. `inner` lists those, and each is stored as a response of its own. */
  struct Response *inner, *next;
} Response;

/* A tool call that started a sub-agent, whose own lines may be in another file. */
typedef struct Spawn {
  const char *child, *tool_call;
  Turn *turn;
  struct Spawn *next;
} Spawn;

/* Of two copies of a file with the same `opening`, the one with the lower `revision` is older. They
 * are the first record's hash and the record count; for ChatGPT, 0 and the update time. */
typedef struct FileVersion {
  sqlite3_int64 opening, revision;
} FileVersion;

/* An ancestor of a session, for which the session's file also names a parent. */
typedef struct Ancestor {
  const char *id, *parent, *relation;
  struct Ancestor *next;
} Ancestor;

/* One file of a Codex thread whose history is paginated; see import/rollouts.c. */
typedef struct Rollout {
  const char *id, *base;
  sqlite3_int64 start;
} Rollout;

typedef struct Session {
  const char *id, *title;
  const char *parent, *relation; /* only where the file says so */
  bool says_copied; /* the file says that it starts with a copy of its parent's history */

  /* Stands for `parent` where the file cannot name the session that this one comes from: "" for a
   * copy of an unknown session, or the `child` of the Spawn that started a run of sub-agents. */
  const char *origin;
  const char *family; /* if it may have started sub-agents, what their ids begin with */
  bool is_aside;      /* the file only adds usage or spawns to a session that another file has */
  bool withdrawn;     /* earlier readers made this session of the file, and these make none */
  sqlite3_int64 time;
  FileVersion version;
  Rollout rollout;
  Message *messages, *last_message, *tip;
  Turn *turns, *last_turn;
  Response *responses, *last_response;
  Spawn *spawns;
  Ancestor *ancestors;
  struct Session *next;
} Session;

typedef struct Transcript {
  Arena arena;
  sqlite3_int64 line;    /* where the present record starts */
  sqlite3_int64 notices; /* how many there have been */
  const char *path;      /* as behalf_skipped has it */
  const char *name;      /* the file's path, or the name of a BLOB, or NULL */
  const char *stem; /* the file's name without its extension; NULL for a BLOB that was given none */
  Session *sessions, *last_session;
} Transcript;

/* The end of one branch of a session, where its next message goes. */
typedef struct Branch {
  Session *session;
  Message *tip;
  Turn *turn;
} Branch;

/* Records a guess, as the end of a sentence such as "line 3 ...". NULL is no notice. */
PRIVATE void notice_add(Transcript *transcript, sqlite3_int64 line, const char *text);

/* Adds a notice if the present record's usage has a count, at any depth, that cannot be read. */
PRIVATE void usage_check(Transcript *transcript, const Json *usage);

/* time_read() for the value at a path, with a notice if there is a time that it cannot read. */
PRIVATE sqlite3_int64 time_of_record(Transcript *transcript, const Json *record, const char *path);

PRIVATE Session *session_add(Transcript *transcript, const char *id);

/* Gives the session the parent that its file names, unless that is NULL or the session itself. */
PRIVATE bool session_descend(Session *session, const char *parent, const char *relation,
                             bool copied);

/* Adds a message to the branch and its turn, and makes it the session's tip. */
PRIVATE void branch_append(Branch *branch, Message *message);

PRIVATE Turn *branch_start_turn(Transcript *transcript, Branch *branch, const char *id,
                                sqlite3_int64 time);

/* Starts a turn at the end of the branch, and appends `prompt` as its first message. */
PRIVATE Turn *branch_prompt(Transcript *transcript, Branch *branch, const char *id,
                            Message *prompt);

/* Makes a turn an edit of `parent`, or a retry of it if the two prompts are equal. */
PRIVATE void turn_derive(Turn *turn, Turn *parent);

/* A response with no counts, which is in no session yet. */
PRIVATE Response *response_new(Arena *arena, const char *model);

PRIVATE void response_add(Session *session, Response *response, const char *id, sqlite3_int64 time);

/* Raises the counts to those in an Anthropic API `usage`, which are running totals. */
PRIVATE void response_raise(Arena *arena, Response *response, const Json *usage);

/* Whether both count an input, and not the same. They are then of two requests. */
PRIVATE bool inputs_differ(const Response *a, const Response *b);

/* A node of a tree, which names its parent by id. It is the first member of a reader's struct. */
typedef struct Node {
  const char *id, *parent_id;
  sqlite3_int64 time;
  struct Node *parent; /* if the reader does not set this, tree_sort() looks up `parent_id` */

  struct Node *next, *below;
  size_t index, depth, latest_index;
  sqlite3_int64 latest_time;
} Node;

/* It starts as {0}. */
typedef struct Tree {
  Node *first, *last;
  size_t count;
  Map by_id;
} Tree;

PRIVATE void tree_add(Arena *arena, Tree *tree, Node *node);

/* Returns the nodes, followed by NULL: parents before children, and otherwise by time and then by
 * their place in the file. A cycle is cut. NULL on failure. */
PRIVATE Node **tree_sort(Arena *arena, Tree *tree);

#endif
