/* The authorizer's account has four gaps, and a statement's tokens are read only to close them.
 *
 *   It names the innermost trigger, view or CTE alike, and the writer chooses a CTE's name. So an
 *     access is taken for a trigger's only if the statement does not spell that trigger's name.
 *   It reports what a foreign key reads as the statement's own read. So a read is taken for a
 *     foreign key's only if the statement does not spell that table's name.
 *   It leaves out the columns that NATURAL and USING compare, and any table that gives no others.
 *   It does not tell the conflict clause, and OR ROLLBACK would end the host's transaction. */
#include "guard/screen.h"

#include "guard/authorizer.h"
#include "guard/exposure.h"
#include "guard/grant.h"
#include "guard/spelling.h"
#include "guard/unrecorded.h"
#include "scope/stack.h"

typedef struct Screen {
  Call *call;
  Arena arena;
  Spelling spelling;
  Access *first, **end;
  const char *target; /* the table that the statement writes, once that is known */
  Screened result;
} Screen;

static const char ONLY_ROWS[] = "only SELECT, INSERT, UPDATE and DELETE can be run";

#define refuse(call, ...) call_fail(call, SQLITE_AUTH, __VA_ARGS__)

static bool spells(const Screen *screen, const char *name) {
  return name_set_has(&screen->spelling.names, name);
}

static const char *keep_name(Screen *screen, const char *text) {
  return text ? arena_copy(&screen->arena, text_of(text)).start : NULL;
}

/* Many pragmas act as they are compiled, so SQLite is told to ignore them. These two are let
 * through, because full-text search reads them when it first connects. */
static bool is_harmless_pragma(const Access *access) {
  return !access->second &&
         (strcmp(access->first, "data_version") == 0 || strcmp(access->first, "page_size") == 0);
}

static int note_access(void *state, const Access *access) {
  Screen *screen = state;
  if (is_named_as_ours(access->context) && !spells(screen, access->context)) return SQLITE_OK;
  Access *kept = arena_alloc(&screen->arena, sizeof *kept);
  if (!kept) return SQLITE_DENY;
  *kept = (Access){access->action,
                   keep_name(screen, access->first),
                   keep_name(screen, access->second),
                   keep_name(screen, access->schema),
                   keep_name(screen, access->context),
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
  return screen->target && access->context && !spells(screen, access->context) &&
         query_int(screen->call, SQL(has_trigger), "t", access->context);
}

/* A view's read of a column has a context. So without one, the writer must have named the table. */
static bool is_by_foreign_key(const Screen *screen, const Access *access) {
  bool in_main = access->schema && strcmp(access->schema, "main") == 0;
  return screen->target && in_main && !access->context && *access->second &&
         !spells(screen, access->first);
}

/* When a trigger of ours reads our tables from within a CTE or a subquery, the context does not
 * name that trigger. But the writer cannot reach a table that neither the statement nor a view of
 * the app's names. */
static bool is_out_of_reach(const Screen *screen, const char *table) {
  return screen->target && !spells(screen, table) &&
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
  if (fault && !is_by_foreign_key(screen, access) && !is_by_trigger(screen, access))
    refuse(screen->call, "%s", fault);
}

static void refuse_ungranted(Call *call, const char *actor, const char *table) {
  if (!actor) {
    refuse(call, "\"%s\" cannot be written, because there is no actor; only reading is allowed",
           table);
    return;
  }
  const Grant *first = grants_of(call, actor);
  for (const Grant *grant = first; grant && grant->table; grant = grant->next) {
    if (sqlite3_stricmp(grant->table, table) == 0)
      refuse(call, "\"%s\" can only be read for now, because it is not tracked", table);
  }
  refuse(call, "\"%s\" may not write \"%s\"; %s", actor, table,
         grants_writable_tables(call, first));
}

/* A grant's triggers let through a write that changes nothing, and a constraint fails before they
 * fire. Either would tell the writer whether it has guessed a hidden value. So a statement that
 * gives one is refused here unless it is granted, whatever the value. */
static void judge_hidden_write(Call *call, const Access *access, const Exposure *exposure) {
  const char *table = access->first, *column = access->second,
             *actor = scopes_text(call, SCOPE_ACTOR);
  bool inserts = access->action == SQLITE_INSERT;
  bool is_secret =
      inserts ? *exposure->secrets != NULL : column && exposure_lists(exposure->secrets, column);
  if (access->action == SQLITE_DELETE || (!is_secret && exposure->sight != SIGHT_CLOSED)) return;
  const Grant *first = grants_of(call, actor);
  if (!first) return;
  const Grant *grant = grant_covering(first, exposure->table_id);
  if (inserts && !names_have(grant->ops, "insert")) {
    refuse(call, "\"%s\" may not insert rows of \"%s\"; %s", actor, table,
           grant_allowance(call, first, grant));
  } else if (!inserts && !grant_lets_update(grant, column)) {
    refuse(call, "\"%s\" may not change \"%s\" of \"%s\"; %s", actor, column, table,
           grant_allowance(call, first, grant));
  } else if (!inserts && is_secret && grant->approval) {
    unrecorded_refuse(call, unrecorded_name(call, table, column));
  }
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
  if (!is_own) return;
  if (strcmp(table, screen->target) == 0) judge_hidden_write(call, access, exposure);
  bool replaces = access->action == SQLITE_INSERT && screen->spelling.replaces;
  const char *column = replaces ? *exposure->unrecorded : access->second;
  if (column && exposure_lists(exposure->unrecorded, column))
    screen->result.unrecorded = unrecorded_name(call, table, column);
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
  if (screen->spelling.rolls_back)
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
 * compare. A NameSet would not do for `tried`: a name with a table's hash would spare that table.
 */
static void judge_joins(Screen *screen, const char *sql) {
  Call *call = screen->call;
  Map tried = {0};
  Token last = {"", 0}, before = last;
  for (Token token = token_first(sql); token.length > 0 && call_ok(call);
       before = last, last = token, token = token_next(token)) {
    if (!token_can_be_name(token)) continue;
    Cleanup *mark = call->cleanups;
    const char *schema =
        token_is(last, ".") ? call_printf(call, "\"%w\".", token_unquote(call, before)) : "";
    const char *trial =
                   call_printf(call, "SELECT * FROM %s\"%w\"", schema, token_unquote(call, token)),
               *fault = NULL;
    screen->first = NULL;
    if (!map_get(&tried, trial)) {
      compile(screen, trial, &fault);
      map_put(&screen->arena, &tried, keep_name(screen, trial), screen);
    }
    for (const Access *read = screen->first; read; read = read->next) {
      if (read->action != SQLITE_READ || read->context) continue;
      bool is_whole_table = !*exposure_of(call, read->first)->secrets;
      if (is_whole_table || screen->spelling.is_natural ||
          name_set_has(&screen->spelling.joined, read->second))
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
  if (screen->spelling.has_join) judge_joins(screen, sql);
}

/* A virtual table that the statement is the first to use compiles SQL of its own as it connects,
 * and that cannot be told from the statement's. So a refusal counts only if it comes twice. */
Screened screen_statement(Call *call, const char *sql) {
  Screen screen = {.call = call, .arena = {.call = call}};
  screen.spelling = spelling_read(&screen.arena, sql);
  screen_once(&screen, sql);
  if (call->rc == SQLITE_AUTH) {
    call_forgive(call);
    screen_once(&screen, sql);
  }
  arena_clear(&screen.arena);
  return call_ok(call) ? screen.result : (Screened){0};
}
