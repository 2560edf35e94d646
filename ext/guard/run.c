/* behalf_run(). */
#include "guard/guard.h"

#include "guard/authorizer.h"
#include "guard/effect.h"
#include "guard/exposure.h"
#include "guard/listing.h"
#include "guard/params.h"
#include "guard/screen.h"
#include "guard/unrecorded.h"
#include "schema/install.h"
#include "scope/events.h"
#include "scope/stack.h"
#include "undo/foreign_keys.h"

enum { MAX_SQL_BYTES = 1 << 20, MAX_SUBMIT_BYTES = 255, USUAL_LIMIT = 1000 };

typedef struct Run {
  const char *sql, *submit;
  Params *params;
  sqlite3_int64 limit;
  bool dry_run, propose;
  bool writes; /* the call holds the write lock, and the file has a log */

  /* What came of it. The columns and the rows are those of the last statement that has any. */
  JsonList *columns;
  Listing rows;
  char *unrecorded; /* see Screened */
  bool needs_approval;
  sqlite3_int64 changes, proposal;
} Run;

/* A transaction that has read cannot wait for the write lock, so the lock is chosen from the text,
 * before anything is compiled. What is allowed does not depend on it. */
static bool seems_to_write(const char *sql) {
  for (Token token = token_first(sql); token.length > 0; token = token_next(token)) {
    bool is_replace = token_is(token, "REPLACE") && token_is(token_next(token), "INTO");
    if (is_replace || token_is(token, "INSERT") || token_is(token, "UPDATE") ||
        token_is(token, "DELETE"))
      return true;
  }
  return false;
}

static void list_rows(Call *call, Run *run, sqlite3_stmt *stmt) {
  int count = sqlite3_column_count(stmt);
  sqlite3_value **values =
      (sqlite3_value **)call_alloc(call, (size_t)count * sizeof(sqlite3_value *));
  if (!values) return;
  if (count > 0) {
    sqlite3_str_reset(run->columns);
    listing_restart(&run->rows, run->limit);
  }
  for (int i = 0; i < count && call_ok(call); i++) {
    const char *name = sqlite3_column_name(stmt, i);
    if (!name) call_out_of_memory(call);
    json_list_add(call, run->columns, name);
  }
  /* A write with RETURNING has its constraints checked only when it ends. */
  bool only_reads = sqlite3_stmt_readonly(stmt);
  while (!(only_reads && run->rows.truncated) && query_row(call, stmt)) {
    for (int i = 0; i < count; i++) values[i] = sqlite3_column_value(stmt, i);
    listing_add(call, &run->rows, values, NULL, count);
  }
}

/* If a grant's trigger has refused the present actor with those words, returns the rest of its
 * message, and otherwise NULL. SQLite gives every RAISE one result code, so only the message tells.
 * Its start is compared, since an app's message or a grant's condition can have any words. */
static const char *rest_of_refusal(Call *call, Sql words) {
  if ((call->rc & 0xff) != SQLITE_CONSTRAINT) return NULL;
  int rc = call->rc;
  const char *error = call_take_error(call);
  const char *start = query_text(call, words, "t", scopes_text(call, SCOPE_ACTOR));
  call_fail(call, rc, "%s", error);
  return start && text_starts(text_of(error), start) ? error + strlen(start) : NULL;
}

/* A trigger's message is a constant, so it says "this table" of one that no grant names. This puts
 * in the names. It also drops the prefix "behalf: ", because an error with that prefix gets the
 * call's arguments added to it, and here they are all of the SQL. */
static void reword_refusal(Call *call, const Screened *screened) {
  static const char from_trigger[] = "behalf: ";
  if ((call->rc & 0xff) != SQLITE_CONSTRAINT) return;
  int rc = call->rc;
  const char *rest = rest_of_refusal(call, SQL(words_for_table));
  if (call->rc != rc) return;
  const char *error = call_take_error(call);
  if (rest && screened->ungranted.first) {
    error = call_printf(call, "\"%s\" may not write %s, which this would change too%s",
                        scopes_text(call, SCOPE_ACTOR),
                        names_join(call, screened->ungranted, "\"%s\""), rest);
  } else if (text_starts(text_of(error), from_trigger)) {
    error += strlen(from_trigger);
  }
  call_fail(call, rc, "%s", error);
}

static void run_screened(Call *call, Run *run, const char *sql) {
  Screened screened = screen_statement(call, sql);
  if (!screened.stmt) return;
  if (screened.unrecorded && !run->unrecorded &&
      !(run->unrecorded = sqlite3_mprintf("%s", screened.unrecorded))) {
    call_out_of_memory(call);
  }
  params_bind(call, run->params, screened.stmt, sql);
  if (call_ok(call)) list_rows(call, run, screened.stmt);
  sqlite3_reset(screened.stmt);
  run->needs_approval |= rest_of_refusal(call, SQL(words_for_approval)) != NULL;
  reword_refusal(call, &screened);
}

/* It is safe to split at each semicolon: only CREATE TRIGGER has one inside it, and is refused. */
static void run_all_screened(Call *call, Run *run) {
  bool keys_were_sound = !foreign_keys_are_broken(call->db);
  Token token = token_first(run->sql);
  while (token.length > 0 && call_ok(call)) {
    const char *start = token.start, *end = start;
    for (; token.length > 0 && !token_is(token, ";"); token = token_next(token))
      end = token.start + token.length;
    token = token_next(token);
    Cleanup *mark = call->cleanups;
    if (end > start) run_screened(call, run, call_copy(call, start, (size_t)(end - start)));
    call_unwind(call, mark);
  }
  params_finish(call, run->params);
  if (call_ok(call) && keys_were_sound && foreign_keys_are_broken(call->db)) {
    call_fail(call, SQLITE_CONSTRAINT_FOREIGNKEY, "FOREIGN KEY constraint failed");
  }
}

/* Each try has a scope of its own, and so a budget of its own where there is no turn or tool call.
 * With `proposing`, the log gets the whole effect: nothing waits for approval, no streamed value
 * amends an earlier entry, and no deleted row is erased. */
static void try_statements(Call *call, Run *run, bool proposing) {
  Cleanup *mark = call->cleanups;
  const char *intent = scopes_text(call, SCOPE_INTENT);
  bool moves = intent && strcmp(intent, "move") == 0;
  scopes_begin_intent(call, !proposing ? intent : moves ? "move proposal" : "proposal");
  if (proposing) scopes_set_purpose(call, PURPOSE_TRIAL);
  run_all_screened(call, run);
  call_unwind(call, mark);
}

static void store_proposal(Call *call, Run *run, const Effect *effect) {
  Cleanup *mark = call->cleanups;
  const char *scope[SCOPE_FIELDS];
  scopes_copy(call, NULL, scope);
  scopes_begin_upkeep(call);
  query_run(call, SQL(store_proposal), "tbbtttttt", run->sql, run->needs_approval, effect->count,
            scope[SCOPE_ACTOR], scope[SCOPE_CAUSE], scope[SCOPE_SESSION], scope[SCOPE_TURN],
            scope[SCOPE_ORIGIN], scope[SCOPE_TOOL_CALL]);
  run->proposal = sqlite3_last_insert_rowid(call->db);
  effect_store(call, effect, run->proposal);
  call_unwind(call, mark);
}

/* Runs the statements, and rolls them back if they are only to be shown or proposed. Returns their
 * effect in that case. Whether they need approval is known only once a grant's trigger refuses
 * them. */
static Effect write_or_propose(Call *call, Run *run) {
  sqlite3_int64 before = newest_seq(call);
  query_run(call, SQL(savepoint_trial), "");
  try_statements(call, run, false);
  bool can_go_on = (call->rc & 0xff) == SQLITE_CONSTRAINT && !sqlite3_get_autocommit(call->db);
  if (run->needs_approval && can_go_on) call_forgive(call);
  bool proposes = run->needs_approval || run->propose;
  if (!proposes && !run->dry_run) {
    run->changes = query_int(call, SQL(count_changes_since), "i", before);
    return (Effect){0};
  }

  query_run(call, SQL(rollback_trial), "");
  try_statements(call, run, true);
  Effect effect = effect_of_log(call, before);
  if (proposes && run->unrecorded) unrecorded_refuse(call, run->unrecorded);
  if (proposes) unrecorded_check(call, &effect);
  query_run(call, SQL(rollback_trial), "");
  run->changes = effect.count;
  if (!run->dry_run && effect.count > 0) store_proposal(call, run, &effect);
  return effect;
}

static sqlite3_value *text_as_value(Call *call, sqlite3_stmt *echo, const char *text) {
  query_bind(call, echo, "t", text);
  return query_row(call, echo) ? call_copy_value(call, sqlite3_column_value(echo, 0)) : NULL;
}

/* The members that a dry run adds to the result. */
static const char *preview(Call *call, Run *run, const Effect *effect) {
  static const char *const names[] = {"table", "key", "op", "column", "old", "new"};
  Listing cells = listing_new(call, run->limit);
  sqlite3_stmt *echo = query(call, SQL(echo), "");
  for (const Edit *edit = effect->first; edit && !cells.truncated; edit = edit->next) {
    bool is_open = exposure_of(call, edit->table->tracking->table->name)->sight == SIGHT_TABLE;
    for (const EditCell *cell = edit->cells;
         is_open && cell && cell < edit->cells + edit->cell_count; cell++) {
      sqlite3_value *values[] = {text_as_value(call, echo, edit->table->tracking->table->name),
                                 edit->key,
                                 text_as_value(call, echo, edit_verb(edit)),
                                 text_as_value(call, echo, cell->column->name),
                                 cell->old_value,
                                 cell->new_value};
      listing_add(call, &cells, values, names, COUNT(names));
    }
  }
  run->rows.truncated |= cells.truncated;
  return call_printf(call, ",\"cells\":%s,\"needs_approval\":%s", json_list_text(call, cells.items),
                     run->needs_approval ? "true" : "false");
}

static const char *result_json(Call *call, const Run *run, const char *more) {
  return call_printf(
      call, "{\"columns\":%s,\"rows\":%s,\"truncated\":%s,\"changes\":%lld,\"proposal\":%s%s}",
      json_list_text(call, run->columns), json_list_text(call, run->rows.items),
      run->rows.truncated ? "true" : "false", run->changes,
      run->proposal ? call_printf(call, "%lld", run->proposal) : "null", more);
}

static const char *carry_out(Call *call, Run *run) {
  exposures_refresh(call);
  Effect effect = {0};
  if (run->writes) {
    effect = write_or_propose(call, run);
  } else {
    run_all_screened(call, run);
  }
  return result_json(call, run, run->dry_run ? preview(call, run, &effect) : "");
}

/* A key is its actor's and its cause's own, so nobody can read another's result by guessing one. */
static const char *carry_out_once(Call *call, Run *run) {
  const char *actor = scopes_text(call, SCOPE_ACTOR), *cause = scopes_text(call, SCOPE_CAUSE);
  const char *result = query_text(call, SQL(submitted_result), "ttt", actor, cause, run->submit);
  if (result) return result;
  result = carry_out(call, run);
  bool has_rows = call_ok(call) && sqlite3_str_length(run->columns) > 0;
  Run without_rows = {.columns = json_list_new(call),
                      .rows = listing_new(call, 0),
                      .changes = run->changes,
                      .proposal = run->proposal};
  without_rows.rows.truncated = has_rows;
  query_run(call, SQL(store_summary), "tttt", actor, cause, run->submit,
            result_json(call, &without_rows, ""));
  if (has_rows) query_run(call, SQL(store_result), "t", result);
  return result;
}

static void read_run(Call *call, const Args *args, Run *run) {
  enum { PARAMS, LIMIT, DRY_RUN, PROPOSE, SUBMIT };
  Option options[] = {[PARAMS] = {.key = "params", .kind = OPTION_JSON},
                      [LIMIT] = {.key = "limit", .kind = OPTION_NUMBER},
                      [DRY_RUN] = {.key = "dry_run", .kind = OPTION_FLAG},
                      [PROPOSE] = {.key = "propose", .kind = OPTION_FLAG},
                      [SUBMIT] = {.key = "submit"}};
  run->sql = required_text(call, arg_value(args, 0), "the SQL");
  if (strlen(run->sql) > MAX_SQL_BYTES)
    call_fail(call, SQLITE_TOOBIG, "the SQL is over %d bytes; shorten it", MAX_SQL_BYTES);
  options_read(call, arg_value(args, 1), options, COUNT(options));
  sqlite3_value *limit = options[LIMIT].number;
  run->limit = limit ? sqlite3_value_int64(limit) : USUAL_LIMIT;
  if (limit && (sqlite3_value_type(limit) != SQLITE_INTEGER || run->limit < 0)) {
    call_error(call, "option \"limit\" must be a whole number of rows, not below 0");
  }
  run->dry_run = options[DRY_RUN].flag;
  run->propose = options[PROPOSE].flag;
  run->submit = run->dry_run ? NULL : options[SUBMIT].text;
  if (run->submit && (!*run->submit || strlen(run->submit) > MAX_SUBMIT_BYTES)) {
    call_error(call, "option \"submit\" must be text of 1 to %d bytes", MAX_SUBMIT_BYTES);
  }
  run->params = params_read(call, options[PARAMS].text);
  run->columns = json_list_new(call);
  run->rows = listing_new(call, run->limit);
}

static void untrusted_function(Call *call, const Args *args) {
  Run run = {0};
  read_run(call, args, &run);
  authorizer_take(call);
  if (run.submit) schema_require(call, PIECE(grants));
  run.writes = seems_to_write(run.sql) && schema_begin_write_if_present(call);
  savepoint_open(call);
  if (call_ok(call))
    return_text(args, run.submit ? carry_out_once(call, &run) : carry_out(call, &run));
  sqlite3_free(run.unrecorded);
}

void run_register(Call *call) {
  static const Function run = {"behalf_run",       "sql [, options]", 1, 2,
                               untrusted_function, SQLITE_DIRECTONLY};
  functions_register(call, &run, 1);
}
