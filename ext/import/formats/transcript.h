/* What a format's reader makes of a file: sessions, with their turns, messages and responses.
 *
 * All of it is in the transcript's arena. A function that returns a pointer returns NULL on
 * failure, and one that takes such a pointer does nothing then. Times are Unix milliseconds, or 0.
 */
#ifndef BEHALF_IMPORT_FORMATS_TRANSCRIPT_H
#define BEHALF_IMPORT_FORMATS_TRANSCRIPT_H

#include "import/formats/content.h"
#include "import/map.h"

/* A reader's word that something has this id. Another session may have it already. */
typedef struct Claim {
  const char *id;
  sqlite3_int64 time;

  /* The id means the same thing only in sessions that are known to be related. */
  bool ambiguous;

  struct Owner *owner; /* see import/claims.h */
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
  struct Message *after;
  struct Turn *turn;
  struct Message *next;

  /* For the importer. */
  const char *provider_id;
  sqlite3_int64 seq, position;
  bool has_grown, id_collides;
} Message;

typedef struct Turn {
  Claim claim;
  struct Turn *parent;
  const char *relation;
  Message *prompt, *after;
  const char *outcome; /* if the file says; see turn_outcome() */
  bool answered;
  sqlite3_int64 end_time;
  struct Turn *next;
} Turn;

typedef enum TokenKind {
  TOKENS_INPUT,
  TOKENS_OUTPUT,
  TOKENS_CACHE_READ,
  TOKENS_CACHE_WRITE,
  TOKEN_KINDS
} TokenKind;

typedef struct Response {
  Claim claim;
  const char *model, *cost;
  sqlite3_int64 tokens[TOKEN_KINDS]; /* -1 where unknown */
  Message *message;
  Turn *turn;     /* where it has no message */
  bool withdrawn; /* a shorter file showed it, and this one has it under another id */
  struct Response *next;
} Response;

/* A tool call that started a sub-agent, whose own lines may be in another file. */
typedef struct Spawn {
  const char *child, *tool_call;
  Turn *turn;
  struct Spawn *next;
} Spawn;

/* Tells an older copy of a session's source: it has the same opening, and a lower revision. */
typedef struct FileVersion {
  sqlite3_int64 opening, revision;
} FileVersion;

/* An ancestor of a session, whose own parent the file names too. */
typedef struct Ancestor {
  const char *id, *parent, *relation;
  struct Ancestor *next;
} Ancestor;

typedef struct Session {
  const char *id, *title;
  const char *parent, *relation; /* only where the file says so */
  bool says_copied;              /* that its history starts with its parent's */
  sqlite3_int64 time;
  FileVersion version; /* set for a reader that takes a file as a whole */
  Message *messages, *last_message, *tip;
  Turn *turns, *last_turn;
  Response *responses, *last_response;
  Spawn *spawns;
  Ancestor *ancestors;
  struct Session *next;
} Session;

typedef struct Transcript {
  Arena arena;
  const char *stem; /* the file's name without its extension; NULL for a BLOB that was given none */
  Session *sessions, *last_session;
} Transcript;

/* The end of one branch of a session, where its next message goes. */
typedef struct Branch {
  Session *session;
  Message *tip;
  Turn *turn;
} Branch;

PRIVATE Session *session_add(Transcript *transcript, const char *id);

/* A message that is in no session yet. */
PRIVATE Message *message_new(Transcript *transcript, const char *role, Author author,
                             sqlite3_int64 time);

/* Adds a message to the branch and its turn, and makes it the session's tip. */
PRIVATE void branch_append(Branch *branch, Message *message);

/* Starts a turn at the end of the branch. */
PRIVATE Turn *branch_start_turn(Transcript *transcript, Branch *branch, const char *id,
                                sqlite3_int64 time);

/* Starts a turn with that prompt, and appends it. */
PRIVATE Turn *branch_prompt(Transcript *transcript, Branch *branch, const char *id,
                            Message *prompt);

/* Makes a turn an edit of `parent`, or a retry of it if their prompts say the same. */
PRIVATE void turn_derive(Turn *turn, Turn *parent);

/* How the turn ended; NULL for a last turn that may be going on. */
PRIVATE const char *turn_outcome(const Session *session, const Turn *turn);

PRIVATE Response *response_add(Transcript *transcript, Session *session, const char *id,
                               sqlite3_int64 time);

/* Reads the usage of an Anthropic API message. Counts are running totals, so the greatest stay. */
PRIVATE void usage_raise(sqlite3_int64 tokens[TOKEN_KINDS], const Json *usage);

#endif
