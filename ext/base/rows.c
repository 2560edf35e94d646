#include "base/rows.h"

#include <string.h>

#include "base/function.h"
#include "base/query.h"

/* In a plan, beside the bit of each argument. */
enum { PLAN_BACKWARD = 1 << ROWS_MAX_ARGS };

/* Starting a statement costs as much as several rows, since it opens its cursors anew. */
enum { BATCH_SIZE = 32 };

typedef struct RowModule {
  Connection *conn;
  const RowSource *source;
} RowModule;

typedef struct RowTable {
  sqlite3_vtab base;
  RowModule module;
  int column_count; /* the arguments follow, as hidden columns */
} RowTable;

typedef struct RowCursor {
  sqlite3_vtab_cursor base;
  Call call;
  const char *prepared_for; /* the first argument that `state` serves */
  Cleanup *prepared_mark;
  void *state;
  sqlite3_value *args[ROWS_MAX_ARGS];
  sqlite3_stmt *list; /* the integers for the source's `for_each`; NULL past the last */
  sqlite3_stmt *stmt; /* NULL past the last row */
  sqlite3_int64 rowid;
} RowCursor;

static int rows_connect(sqlite3 *db, void *client_data, int argc, const char *const *argv,
                        sqlite3_vtab **out, char **error) {
  (void)argc, (void)argv, (void)error;
  const RowModule *module = client_data;
  Call call = call_start(module->conn);
  const char *columns = template_render(&call, module->source->columns, NULL);
  int column_count = 1;
  for (const char *c = columns; *c; c++) column_count += *c == ',';
  for (int i = 0; i < ROWS_MAX_ARGS && module->source->args[i]; i++) {
    columns = call_printf(&call, "%s, \"%w\" HIDDEN", columns, module->source->args[i]);
  }
  const char *sql = call_printf(&call, "CREATE TABLE x(%s)", columns);
  int rc = call_ok(&call) ? sqlite3_declare_vtab(db, sql) : call.rc;
  call_finish(&call);
  if (rc != SQLITE_OK) return rc;

  RowTable *table = sqlite3_malloc(sizeof *table);
  if (!table) return SQLITE_NOMEM;
  *table = (RowTable){.module = *module, .column_count = column_count};
  connection_retain(module->conn);
  *out = &table->base;
  return sqlite3_vtab_config(db, SQLITE_VTAB_DIRECTONLY);
}

static int rows_disconnect(sqlite3_vtab *vtab) {
  connection_release(((RowTable *)vtab)->module.conn);
  sqlite3_free(vtab);
  return SQLITE_OK;
}

/* The plan is a bit for each argument that is given. They reach rows_filter() in order. */
static int rows_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  const RowTable *table = (RowTable *)vtab;
  int given = 0;
  for (int arg = 0; arg < ROWS_MAX_ARGS; arg++) {
    int usable = -1;
    bool named = false;
    for (int i = 0; i < info->nConstraint; i++) {
      const struct sqlite3_index_constraint *term = &info->aConstraint[i];
      if (term->iColumn != table->column_count + arg) continue;
      if (term->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
      named = true;
      if (term->usable && usable < 0) usable = i;
    }
    if (!named) continue;
    if (usable < 0) return SQLITE_CONSTRAINT; /* the join must supply it first */
    info->aConstraintUsage[usable].argvIndex = ++given;
    info->aConstraintUsage[usable].omit = 1;
    info->idxNum |= 1 << arg;
  }
  if (table->module.source->start_backward && info->nOrderBy == 1 &&
      info->aOrderBy[0].iColumn == 0) {
    info->orderByConsumed = true;
    if (info->aOrderBy[0].desc) info->idxNum |= PLAN_BACKWARD;
  }
  /* SQLite also asks about each arm of an OR, without the arguments. That must never win. */
  info->estimatedCost = given < table->module.source->required_args ? 1e30 : given > 1 ? 20 : 1e6;
  info->estimatedRows = given > 1 ? 20 : 100000;
  return SQLITE_OK;
}

static int rows_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out) {
  RowCursor *cursor = zalloc(sizeof *cursor);
  if (!cursor) return SQLITE_NOMEM;
  cursor->call = call_start(((RowTable *)vtab)->module.conn);
  *out = &cursor->base;
  return SQLITE_OK;
}

static int rows_close(sqlite3_vtab_cursor *base) {
  call_finish(&((RowCursor *)base)->call);
  sqlite3_free(base);
  return SQLITE_OK;
}

static const RowSource *source_of(const RowCursor *cursor) {
  return ((RowTable *)cursor->base.pVtab)->module.source;
}

static bool refill_source(RowCursor *cursor) {
  const RowSource *source = source_of(cursor);
  return call_ok(&cursor->call) && source->refill && source->refill(&cursor->call, cursor->state);
}

/* Binds the next batch of the list, and returns whether it has anything. */
static bool bind_batch(RowCursor *cursor) {
  Call *call = &cursor->call;
  char batch[BATCH_SIZE * sizeof "[-9223372036854775808"], *end = batch;
  for (int count = 0; cursor->list && count < BATCH_SIZE;) {
    if (query_row(call, cursor->list)) {
      sqlite3_snprintf((int)(batch + sizeof batch - end), end, "%c%lld", count++ ? ',' : '[',
                       sqlite3_column_int64(cursor->list, 0));
      end += strlen(end);
    } else if (!refill_source(cursor)) {
      cursor->list = NULL;
    }
  }
  if (end == batch) return false;
  memcpy(end, "]", sizeof "]");
  query_bind(call, cursor->stmt, "t", batch);
  return call_ok(call);
}

static int rows_next(sqlite3_vtab_cursor *base) {
  RowCursor *cursor = (RowCursor *)base;
  const RowSource *source = source_of(cursor);
  Call *call = &cursor->call;
  cursor->rowid++;
  bool (*step)(Call *, sqlite3_stmt *) = source->reports_faults ? query_sound_row : query_row;
  while (cursor->stmt && !step(call, cursor->stmt)) {
    if (!(source->for_each ? bind_batch(cursor) : refill_source(cursor))) cursor->stmt = NULL;
  }
  if (call->error) {
    sqlite3_free(base->pVtab->zErrMsg);
    base->pVtab->zErrMsg = sqlite3_mprintf("%s: %s", source->name, call->error);
  }
  return call->rc;
}

/* Releases what the last scan held, and prepares anew if the first argument changed. */
static void restart_scan(RowCursor *cursor, sqlite3_value *first) {
  const RowSource *source = source_of(cursor);
  Call *call = &cursor->call;
  call_unwind(call, cursor->prepared_mark);
  if (!source->prepare) {
    call->schema = "main";
    cursor->state = call_alloc(call, source->state_size);
    return;
  }

  const char *text = required_text(call, first, source->args[0]);
  if (cursor->prepared_for && strcmp(cursor->prepared_for, text) == 0) return;
  call_unwind(call, NULL);
  call->schema = "main";
  cursor->prepared_for = call_printf(call, "%s", text);
  if (call_ok(call)) cursor->state = source->prepare(call, cursor->prepared_for);
  cursor->prepared_mark = call->cleanups;
}

static int rows_filter(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int argc,
                       sqlite3_value **argv) {
  (void)plan_text, (void)argc;
  RowCursor *cursor = (RowCursor *)base;
  const RowSource *source = source_of(cursor);
  Call *call = &cursor->call;
  for (int arg = 0; arg < source->required_args; arg++) {
    if (plan & (1 << arg)) continue;
    call_error(call, "the argument \"%s\" is missing; call it as %s(%s, ...)", source->args[arg],
               source->name, source->args[0]);
  }
  restart_scan(cursor, plan & 1 ? argv[0] : NULL);

  for (int arg = 0, given = 0; arg < ROWS_MAX_ARGS; arg++) {
    cursor->args[arg] = plan & (1 << arg) ? call_copy_value(call, argv[given++]) : NULL;
  }
  sqlite3_stmt *(*start)(Call *, void *, sqlite3_value **) =
      plan & PLAN_BACKWARD ? source->start_backward : source->start;
  cursor->stmt = call_ok(call) ? start(call, cursor->state, cursor->args) : NULL;
  if (cursor->stmt && source->for_each) {
    cursor->list = cursor->stmt;
    cursor->stmt = query(call, source->for_each, "");
    if (!bind_batch(cursor)) cursor->stmt = NULL;
  }
  return rows_next(base);
}

static int rows_eof(sqlite3_vtab_cursor *base) {
  return ((RowCursor *)base)->stmt == NULL;
}

static int rows_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  const RowCursor *cursor = (RowCursor *)base;
  int arg = column - ((RowTable *)base->pVtab)->column_count;
  sqlite3_value *value = arg < 0 ? sqlite3_column_value(cursor->stmt, column) : cursor->args[arg];
  if (value) sqlite3_result_value(context, value);
  return SQLITE_OK;
}

static int rows_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = ((RowCursor *)base)->rowid;
  return SQLITE_OK;
}

static void unregister(void *client_data) {
  connection_release(((RowModule *)client_data)->conn);
  sqlite3_free(client_data);
}

void rows_register(Call *call, const RowSource *source) {
  static const sqlite3_module methods = {
      .xConnect = rows_connect,
      .xDisconnect = rows_disconnect,
      .xBestIndex = rows_best_index,
      .xOpen = rows_open,
      .xClose = rows_close,
      .xFilter = rows_filter,
      .xNext = rows_next,
      .xEof = rows_eof,
      .xColumn = rows_column,
      .xRowid = rows_rowid,
  };
  if (!call_ok(call)) return;
  RowModule *module = sqlite3_malloc(sizeof *module);
  if (!module) {
    call_out_of_memory(call);
    return;
  }
  *module = (RowModule){connection_retain(call->conn), source};
  call_check(call, sqlite3_create_module_v2(call->db, source->name, &methods, module, unregister));
}
