#include "scope/stack.h"

enum { MAX_DEPTH = 1000, MAX_ID_CHARACTERS = 255 };
enum { LASTING_TOKEN = -1 };

const char *scope_field_name(ScopeField field) {
  static const char *const names[SCOPE_FIELDS] = {"actor",  "cause",     "session", "turn",
                                                  "origin", "tool_call", "intent"};
  return names[field];
}

/* In a line, each field follows a tab and a letter; see line_of_fields in
 * sql/scope/stored/scope.sql. The tool call is left out if it is unknown. */
static const char line_letters[SCOPE_FIELDS] = {
    [SCOPE_ACTOR] = 'a',   [SCOPE_CAUSE] = 'c', [SCOPE_ORIGIN] = 'o',   [SCOPE_INTENT] = 'i',
    [SCOPE_SESSION] = 's', [SCOPE_TURN] = 't',  [SCOPE_TOOL_CALL] = 'k'};
static const ScopeField line_order[SCOPE_FIELDS] = {SCOPE_ACTOR,    SCOPE_CAUSE,   SCOPE_ORIGIN,
                                                    SCOPE_INTENT,   SCOPE_SESSION, SCOPE_TURN,
                                                    SCOPE_TOOL_CALL};
static const char NO_SCOPE[] = "\ta\tc\to\ti\ts\tt";

typedef struct Scope {
  struct Scope *outer;
  sqlite3_int64 token;
  sqlite3_uint64 number; /* among all that the connection has opened */
  Purpose purpose;       /* or 0 */
  int depth;
  int refs;       /* the stack's, and one for each SQL value that is its line */
  int call_start; /* where the tool call's tab is, or -1 */
  bool in_transaction;
  char line[];
} Scope;

static void release_line(void *line) {
  Scope *scope = (Scope *)((char *)line - offsetof(Scope, line));
  if (--scope->refs == 0) sqlite3_free(scope);
}

static void pop(Scopes *scopes) {
  Scope *scope = scopes->innermost;
  scopes->innermost = scope->outer;
  release_line(scope->line);
}

static void scopes_free(Scopes *scopes) {
  while (scopes->innermost) pop(scopes);
  sqlite3_close(scopes->locked);
  sqlite3_free(scopes);
}

void scopes_create(Call *call) {
  call->conn->scopes = zalloc(sizeof(Scopes));
  call->conn->free_scopes = scopes_free;
  if (!call->conn->scopes) call_out_of_memory(call);
}

/* The terms of is_bad_id in sql/base/stored/phrases.sql. A tab would forge a field, and broken
 * UTF-8 would make substr() cut the line in the wrong place. */
static bool is_good_id(const char *text) {
  for (int characters = 1; *text; characters++) {
    long code = utf8_read(&text);
    if (characters > MAX_ID_CHARACTERS || (code < ' ' && code != UTF8_SURROGATE)) return false;
  }
  return true;
}

static void write_line(Scope *scope, const char *const fields[SCOPE_FIELDS]) {
  char *line = scope->line;
  for (int i = 0; i < SCOPE_FIELDS; i++) {
    const char *value = fields[line_order[i]] ? fields[line_order[i]] : "";
    size_t length = strlen(value);
    if (line_order[i] == SCOPE_TOOL_CALL) {
      scope->call_start = length ? (int)(line - scope->line) : -1;
      if (!length) break;
    }
    *line++ = '\t';
    *line++ = line_letters[line_order[i]];
    memcpy(line, value, length + 1);
    line += length;
  }
}

static Scope *push(Call *call, const char *const fields[SCOPE_FIELDS]) {
  size_t size = 2 * SCOPE_FIELDS + 1;
  for (int i = 0; i < SCOPE_FIELDS; i++) {
    if (fields[i] && i != SCOPE_INTENT && !is_good_id(fields[i])) {
      call_fail(call, SQLITE_CONSTRAINT,
                "the %s must be UTF-8 text of at most %d characters, with no control character",
                scope_field_name(i), MAX_ID_CHARACTERS);
    }
    size += fields[i] ? strlen(fields[i]) : 0;
  }
  if (!call_ok(call)) return NULL;

  Scopes *scopes = call->conn->scopes;
  Scope *scope = zalloc(sizeof *scope + size);
  if (!scope) {
    call_out_of_memory(call);
    return NULL;
  }
  write_line(scope, fields);
  scope->refs = 1;
  scope->number = ++scopes->opened;
  scope->outer = scopes->innermost;
  scope->depth = scope->outer ? scope->outer->depth + 1 : 1;
  scopes->innermost = scope;
  return scope;
}

sqlite3_int64 scopes_push(Call *call, const char *const fields[SCOPE_FIELDS], bool in_transaction) {
  Scopes *scopes = call->conn->scopes;
  if (scopes->innermost && scopes->innermost->depth >= MAX_DEPTH) {
    call_error(call, "%d scopes are open already; end each with behalf_end()", MAX_DEPTH);
  }
  Scope *scope = push(call, fields);
  if (!scope) return 0;
  scope->in_transaction = in_transaction;
  scope->token = ++scopes->last_token;
  return scope->token;
}

void scopes_push_lasting(Call *call, const char *const fields[SCOPE_FIELDS]) {
  Scope *scope = push(call, fields);
  if (scope) scope->token = LASTING_TOKEN;
}

/* An error can roll the transaction back under such a scope, and that ends it too. */
static void end_own(void *resource) {
  Scopes *scopes = resource;
  if (scopes->innermost && scopes->innermost->token == 0) pop(scopes);
}

void scopes_begin(Call *call, const char *const fields[SCOPE_FIELDS]) {
  Scope *scope = push(call, fields);
  if (!scope) return;
  scope->in_transaction = true;
  call_defer(call, end_own, call->conn->scopes);
}

void scopes_set_purpose(Call *call, Purpose purpose) {
  if (call_ok(call)) call->conn->scopes->innermost->purpose = purpose;
}

void scopes_begin_upkeep(Call *call) {
  scopes_begin(call, (const char *const[SCOPE_FIELDS]){[SCOPE_INTENT] = "upkeep"});
}

void scopes_copy(Call *call, const char *intent, const char *fields[SCOPE_FIELDS]) {
  fields[SCOPE_INTENT] = intent;
  for (int field = 0; field < SCOPE_INTENT; field++)
    fields[field] = scopes_text(call, (ScopeField)field);
}

void scopes_begin_intent(Call *call, const char *intent) {
  const char *fields[SCOPE_FIELDS];
  scopes_copy(call, intent, fields);
  scopes_begin(call, fields);
}

int scopes_end(Scopes *scopes, sqlite3_int64 token) {
  const Scope *scope = scopes->innermost;
  while (scope && token != 0 && scope->token != token) scope = scope->outer;
  if (!scope || scope->token == LASTING_TOKEN) return 0;
  int ended = scopes->innermost->depth - scope->depth + 1;
  for (const Scope *outer = scope->outer; scopes->innermost != outer;) pop(scopes);
  return ended;
}

void scopes_end_transaction(Scopes *scopes) {
  while (scopes->innermost && scopes->innermost->in_transaction) pop(scopes);
}

void scopes_return_line(const Scopes *scopes, sqlite3_context *context, bool with_call) {
  Scope *scope = scopes->innermost;
  if (scope) scope->refs++;
  sqlite3_result_text(context, scope ? scope->line : NO_SCOPE,
                      scope && !with_call ? scope->call_start : -1,
                      scope ? release_line : SQLITE_STATIC);
}

const char *scopes_field(const Scopes *scopes, ScopeField field, int *length) {
  const char *tab = scopes->innermost ? scopes->innermost->line : NO_SCOPE;
  while (*tab && tab[1] != line_letters[field]) tab += 1 + strcspn(tab + 1, "\t");
  const char *value = *tab ? tab + 2 : tab;
  *length = (int)strcspn(value, "\t");
  return value;
}

const char *scopes_text(Call *call, ScopeField field) {
  int length = 0;
  const char *value = scopes_field(call->conn->scopes, field, &length);
  return length > 0 ? call_copy(call, value, (size_t)length) : NULL;
}

void scopes_return_opening(Scopes *scopes, sqlite3_context *context) {
  if (!scopes->innermost) {
    sqlite3_result_text(context, "", 0, SQLITE_STATIC);
    return;
  }
  if (!scopes->salt) sqlite3_randomness(sizeof scopes->salt, &scopes->salt);
  sqlite3_int64 number = (sqlite3_int64)((scopes->salt + scopes->innermost->number) << 1 >> 1);
  sqlite3_result_int64(context, scopes->innermost->purpose ? scopes->innermost->purpose : number);
}
