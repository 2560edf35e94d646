/* The authorizer's account has three gaps, and a statement's tokens are read only to close them.
 * They never excuse what the authorizer has reported.
 *
 *   It names the innermost trigger, view or CTE alike, and the writer chooses a CTE's name. So an
 *     access is taken for a trigger's only if the statement does not spell that trigger's name.
 *   It leaves out the columns that NATURAL and USING compare, and any table that gives no others.
 *   It does not tell the conflict clause, and OR ROLLBACK would end the host's transaction. */
#include "guard/screen.h"

#include "base/map.h"
#include "guard/authorizer.h"
#include "guard/exposure.h"
#include "guard/grant.h"
#include "scope/stack.h"

typedef struct Screen {
  Call *call;
  Arena arena;
  Map spelt, joined; /* the hashes of what any token spells, and of the names in a USING */
  bool has_join, is_natural, rolls_back, replaces;
  Access *first, **end;
  const char *target; /* the table that the statement writes, once that is known */
  Screened result;
} Screen;

static const char ONLY_ROWS[] = "only SELECT, INSERT, UPDATE and DELETE can be run";

#define refuse(call, ...) call_fail(call, SQLITE_AUTH, __VA_ARGS__)

/* FNV-1a, ignoring case as SQLite does. */
static sqlite3_uint64 hash_of_name(const char *name) {
  sqlite3_uint64 hash = 14695981039346656037U;
  for (; *name; name++)
    hash = (hash ^ (unsigned char)(*name >= 'A' && *name <= 'Z' ? *name | 0x20 : *name)) *
           1099511628211U;
  return hash;
}

static bool is_in(const Map *names, const char *name) {
  return map_get_hash(names, hash_of_name(name));
}

/* SQLite takes a string for a name wherever only a name can stand. */
static bool can_be_name(Token token) {
  return token_is_name(token) || token.start[0] == '\'';
}

static void read_tokens(Screen *screen, const char *sql) {
  Call *call = screen->call;
  bool in_using = false;
  Token last = {"", 0}, before = last;
  for (Token token = token_first(sql); token.length > 0;
       before = last, last = token, token = token_next(token)) {
    in_using = (in_using && !token_is(token, ")")) || token_is(last, "USING");
    screen->is_natural |= token_is(token, "NATURAL");
    screen->has_join |= in_using || screen->is_natural;
    screen->replaces |= token_is(token, "REPLACE") && !token_is(token_next(token), "(");
    screen->rolls_back |= token_is(token, "ROLLBACK") && token_is(last, "OR") &&
                          (token_is(before, "INSERT") || token_is(before, "UPDATE"));
    if (!can_be_name(token)) continue;
    Cleanup *mark = call->cleanups;
    sqlite3_uint64 hash = hash_of_name(token_unquote(call, token));
    call_unwind(call, mark);
    map_put_hash(&screen->arena, &screen->spelt, hash, screen);
    if (in_using) map_put_hash(&screen->arena, &screen->joined, hash, screen);
  }
}

static const char *keep_text(Screen *screen, const char *text) {
  return text ? arena_copy(&screen->arena, text_of(text)).start : NULL;
}

/* Many pragmas act as they are compiled. Full-text search reads these two when it first connects.
 */
static bool is_harmless_pragma(const Access *access) {
  return !access->second &&
         (strcmp(access->first, "data_version") == 0 || strcmp(access->first, "page_size") == 0);
}

static int note_access(void *state, const Access *access) {
  Screen *screen = state;
  if (is_named_as_ours(access->context) && !is_in(&screen->spelt, access->context))
    return SQLITE_OK;
  Access *kept = arena_alloc(&screen->arena, sizeof *kept);
  if (!kept) return SQLITE_DENY;
  *kept = (Access){access->action,
                   keep_text(screen, access->first),
                   keep_text(screen, access->second),
                   keep_text(screen, access->schema),
                   keep_text(screen, access->context),
                   NULL};
  *screen->end = kept;
  screen->end = &kept->next;
  return access->action == SQLITE_PRAGMA && !is_harmless_pragma(access) ? SQLITE_IGNORE : SQLITE_OK;
}

static void finalize_screened(void *stmt) {
  sqlite3_finalize(stmt);
}

/* Compiles SQL, and lists its accesses from `screen->first`. If the SQL is at fault, this returns
 * NULL, sets `*fault` to SQLite's message, and leaves the call sound. */
static sqlite3_stmt *compile(Screen *screen, const char *sql, const char **fault) {
  Call *call = screen->call;
  screen->first = NULL;
  screen->end = &screen->first;
  Cleanup *mark = call->cleanups;
  authorizer_listen(call, note_access, screen);
  sqlite3_stmt *stmt = NULL;
  if (call_ok(call)) call_check(call, sqlite3_prepare_v2(call->db, sql, -1, &stmt, NULL));
  call_unwind(call, mark);
  if (call->rc == SQLITE_ERROR) *fault = call_take_error(call);
  return call_defer(call, finalize_screened, stmt) ? stmt : NULL;
}

static bool is_by_trigger(const Screen *screen, const Access *access) {
  return screen->target && access->context && !is_in(&screen->spelt, access->context) &&
         query_int(screen->call, SQL(has_trigger), "t", access->context);
}

/* A trigger of ours can read our tables from within a CTE or a subquery, and so can the check of a
 * foreign key. The writer cannot reach a table that neither the statement nor a view of the app's
 * names. */
static bool is_out_of_reach(const Screen *screen, const char *table) {
  return screen->target && !is_in(&screen->spelt, table) &&
         !query_int(screen->call, SQL(is_named_by_app_view), "t", table);
}

/* Whether that name is a table at all, and not a CTE. A read of no column gives the name as it was
 * written. */
static bool names_a_table(Call *call, const Access *access) {
  if (*access->second || access->schema) return true;
  Cleanup *mark = call->cleanups;
  query_sql(call, call_printf(call, "SELECT 1 FROM \"%w\"", access->first));
  call_unwind(call, mark);
  bool unknown = call->rc == SQLITE_ERROR && call->error && strstr(call->error, "no such table");
  if (call->rc == SQLITE_ERROR) call_forgive(call);
  return !unknown;
}

/* Returns NULL, or why the read is refused. */
static const char *fault_of_read(const Screen *screen, const Access *access) {
  Call *call = screen->call;
  const char *table = access->first, *column = access->second;
  bool in_main = !access->schema || sqlite3_stricmp(access->schema, "main") == 0;
  const Exposure *exposure = exposure_of(call, table);
  const char *why = NULL;
  if (!in_main) {
    why = "it is not in the main database";
  } else if (exposure->sight == SIGHT_ABSENT) {
    if (!exposure_allows_builtin(table) && names_a_table(call, access))
      why = "it is not one of the app's tables";
  } else if (exposure->sight == SIGHT_OURS) {
    if (!is_out_of_reach(screen, table)) why = "it is not one of the app's tables";
  } else if (exposure->sight == SIGHT_CLOSED) {
    why = exposure->why;
  } else if (exposure_lists(exposure->secrets, column)) {
    return call_printf(call,
                       "column \"%s\" of \"%s\" is hidden; the columns that can be read are %s",
                       column, table, exposure->readable);
  }
  return why ? call_printf(call, "\"%!.200s\" cannot be read, because %s", table, why) : NULL;
}

static void judge_read(const Screen *screen, const Access *access) {
  const char *fault = fault_of_read(screen, access);
  if (fault && !is_by_trigger(screen, access)) refuse(screen->call, "%s", fault);
}

static void refuse_ungranted(Call *call, const char *actor, const char *table) {
  if (!actor) {
    refuse(call, "\"%s\" cannot be written, because there is no actor; only reading is allowed",
           table);
    return;
  }
  const Grant *first = pieces_have(call, PIECE(grants)) ? grants_load(call) : NULL;
  while (first && strcmp(first->actor, actor) != 0) first = first->next;
  refuse(call, "\"%s\" may not write \"%s\"; %s", actor, table,
         grants_writable_tables(call, first));
}

/* The first write is the statement's own. What a view's triggers write cannot be foreseen, so a
 * view needs the grant of '*'. A later write with no context is that of a foreign key's action. */
static void judge_write(Screen *screen, const Access *access) {
  Call *call = screen->call;
  const char *table = access->first, *actor = scopes_text(call, SCOPE_ACTOR);
  bool is_first = !screen->target, is_own = is_first || !access->context;
  if (is_first) screen->target = table;
  bool in_main = access->schema && strcmp(access->schema, "main") == 0;
  const Exposure *exposure = exposure_of(call, table);
  if (!is_own && !(in_main && exposure->table_id)) return;

  bool writable = in_main && (exposure->table_id || exposure->sight == SIGHT_VIEW);
  if (!writable && strcmp(table, screen->target) != 0) {
    refuse(call, "a foreign key would carry this to \"%s\", which cannot be written", table);
  } else if (!writable ||
             !query_int(call, SQL(is_granted_table), "ti", actor, exposure->table_id)) {
    if (is_first) refuse_ungranted(call, actor, table);
    if (!names_have(screen->result.ungranted, table))
      names_add(call, &screen->result.ungranted, call_printf(call, "%s", table));
  } else if (exposure->table_id && !exposure->is_recorded) {
    refuse(call, "\"%s\" can only be read for now, because a change to its columns is not finished",
           table);
  }
  const char *column =
      access->action == SQLITE_INSERT && screen->replaces ? *exposure->excluded : access->second;
  if (is_own && column && exposure_lists(exposure->excluded, column)) {
    screen->result.unrecorded = call_printf(call, "\"%s\" of \"%s\"", column, table);
  }
}

static bool is_write(const Access *access) {
  return access->action == SQLITE_INSERT || access->action == SQLITE_UPDATE ||
         access->action == SQLITE_DELETE;
}

static const char *name_of_action(int action) {
  switch (action) {
    case SQLITE_SELECT:
    case SQLITE_RECURSIVE:
    case SQLITE_READ:
    case SQLITE_FUNCTION:
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
      return NULL;
    case SQLITE_PRAGMA:
      return "a pragma";
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
      return "control of the transaction";
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
      return "another database";
    default:
      return "a change to the schema";
  }
}

/* VACUUM is compiled without a question, and so is a DROP IF EXISTS of nothing. */
static void judge_kind(const Screen *screen, sqlite3_stmt *stmt) {
  bool writes = false;
  for (const Access *access = screen->first; access; access = access->next) {
    const char *action = name_of_action(access->action);
    if (action) refuse(screen->call, "%s is not allowed; %s", action, ONLY_ROWS);
    writes |= is_write(access);
  }
  if (screen->rolls_back)
    refuse(screen->call, "OR ROLLBACK is not allowed; a statement that fails is undone without it");
  if (stmt && (!screen->first || sqlite3_stmt_isexplain(stmt) ||
               (!writes && !sqlite3_stmt_readonly(stmt)))) {
    refuse(screen->call, "this kind of statement is not allowed; %s", ONLY_ROWS);
  }
}

static void judge_accesses(Screen *screen) {
  Call *call = screen->call;
  for (const Access *access = screen->first; access; access = access->next) {
    if (is_write(access)) judge_write(screen, access);
  }
  for (const Access *access = screen->first; access && call_ok(call); access = access->next) {
    if (access->action == SQLITE_READ) judge_read(screen, access);
    if (access->action == SQLITE_FUNCTION && !exposure_allows_function(call, access->second) &&
        !is_by_trigger(screen, access)) {
      refuse(call, "the function %s() cannot be called; SQL's own functions can", access->second);
    }
  }
}

/* Takes each name in the statement for a table, and judges the columns of it that a join could
 * compare. */
static void judge_joins(Screen *screen, const char *sql) {
  Call *call = screen->call;
  Map tried = {0};
  Token last = {"", 0}, before = last;
  for (Token token = token_first(sql); token.length > 0 && call_ok(call);
       before = last, last = token, token = token_next(token)) {
    if (!can_be_name(token)) continue;
    Cleanup *mark = call->cleanups;
    const char *schema =
        token_is(last, ".") ? call_printf(call, "\"%w\".", token_unquote(call, before)) : "";
    const char *trial =
                   call_printf(call, "SELECT * FROM %s\"%w\"", schema, token_unquote(call, token)),
               *fault = NULL;
    screen->first = NULL;
    if (!is_in(&tried, trial)) compile(screen, trial, &fault);
    map_put_hash(&screen->arena, &tried, hash_of_name(trial), screen);
    for (const Access *read = screen->first; read; read = read->next) {
      if (read->action != SQLITE_READ || read->context) continue;
      bool is_whole_table = !*exposure_of(call, read->first)->secrets;
      if (is_whole_table || screen->is_natural || is_in(&screen->joined, read->second))
        judge_read(screen, read);
    }
    call_unwind(call, mark);
  }
}

static void screen_once(Screen *screen, const char *sql) {
  const char *fault = NULL;
  screen->target = NULL;
  screen->result = (Screened){.stmt = compile(screen, sql, &fault)};
  judge_kind(screen, screen->result.stmt);
  judge_accesses(screen);
  if (fault) call_error(screen->call, "%s", fault);
  if (screen->has_join) judge_joins(screen, sql);
}

/* A virtual table that the statement is the first to use compiles SQL of its own as it connects,
 * and that cannot be told from the statement's. So a refusal counts only if it comes twice. */
Screened screen_statement(Call *call, const char *sql) {
  Screen screen = {.call = call, .arena = {.call = call}};
  read_tokens(&screen, sql);
  screen_once(&screen, sql);
  if (call->rc == SQLITE_AUTH) {
    call_forgive(call);
    screen_once(&screen, sql);
  }
  arena_clear(&screen.arena);
  return call_ok(call) ? screen.result : (Screened){0};
}
