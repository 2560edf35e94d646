#include "query/functions.h"

#include "query/asof/asof.h"
#include "schema/install.h"
#include "scope/events.h"

enum { WITH_POINT = 16 }; /* in a plan, beside the bits of asof.h: the point is the first value */

enum { NOT_FIXED = -1 };

typedef struct AsofTable {
  sqlite3_vtab base;
  Call keeper; /* owns the rest. If it has failed, the table can only be dropped */
  const char *name;
  Arguments arguments;
  Shape shape;
  sqlite3_int64 point; /* NOT_FIXED if there is none, or if later changes may fall before it */
} AsofTable;

typedef struct AsofCursor {
  sqlite3_vtab_cursor base;
  Call call;
  Cleanup *opened_mark; /* what came before it serves every scan */
  Timeline *timeline;
  Scan *scan;
  sqlite3_int64 point;
  sqlite3_value *given_point;
  bool on_row;
} AsofCursor;

/* Puts a call's error in `message`, and returns its result. */
static int asof_result(const Call *call, char **message) {
  if (call->error) {
    sqlite3_free(*message);
    *message = sqlite3_mprintf("behalf_asof: %s", call->error);
  }
  return call->rc;
}

/* Checks the point. Once the log has gone past it, it never needs to be found again. */
static void fix_point(AsofTable *table) {
  if (!call_ok(&table->keeper) || !arguments_have_point(&table->arguments)) return;
  Call call = call_start(table->keeper.conn);
  call.schema = table->shape.schema;
  schema_present(&call);
  sqlite3_int64 point =
      point_of_arguments(&call, timeline_load(&call, &table->shape), &table->arguments);
  if (point < newest_seq(&call)) table->point = point;
  if (!call_ok(&call)) {
    call_fail(&table->keeper, call.rc, "%s", call.error ? call.error : "out of memory");
  }
  call_finish(&call);
}

static int asof_disconnect(sqlite3_vtab *vtab) {
  AsofTable *table = (AsofTable *)vtab;
  call_finish(&table->keeper);
  connection_release(table->keeper.conn);
  sqlite3_free(table);
  return SQLITE_OK;
}

/* If another connection has changed the schema, our first query makes SQLite load it again, along
 * with that of temp. Older versions then free the very table that is being created, which must not
 * be declared. `probe` was prepared before that query, so it shows the reload. On SQLITE_SCHEMA,
 * SQLite runs the CREATE again. */
static void require_same_schema(Call *call, sqlite3_stmt *probe) {
  if (!probe || !call_ok(call)) return;
  query_row(call, probe);
  if (call_ok(call) && sqlite3_stmt_status(probe, SQLITE_STMTSTATUS_REPREPARE, 0) > 0) {
    call_fail(call, SQLITE_SCHEMA, "the schema has just changed; run the statement again");
  }
}

static int make_table(Connection *conn, int argc, const char *const *argv, bool creating,
                      sqlite3_vtab **out, char **error) {
  enum { DATABASE = 1, NAME, FIRST_ARGUMENT };
  AsofTable *table = zalloc(sizeof *table);
  if (!table) return SQLITE_NOMEM;
  *table = (AsofTable){.keeper = call_start(connection_retain(conn)), .point = NOT_FIXED};
  Call *keeper = &table->keeper;
  table->name = call_printf(keeper, "%s", argv[NAME]);
  if (sqlite3_stricmp(argv[DATABASE], "temp") != 0) {
    call_error(keeper,
               "\"%s\" would be stored in database \"%s\", where other clients could not read it; "
               "create it as temp.%s",
               argv[NAME], argv[DATABASE], argv[NAME]);
  }
  table->arguments = arguments_read(keeper, argc - FIRST_ARGUMENT, argv + FIRST_ARGUMENT);
  Call watcher = call_start(conn);
  sqlite3_stmt *probe = creating ? query_for(&watcher, SQL(asof_schema_probe), NULL) : NULL;
  if (!call_ok(&watcher)) call_fail(keeper, watcher.rc, "%s", sqlite3_errstr(watcher.rc));
  table->shape =
      shape_read(keeper, table->arguments.table, arguments_have_point(&table->arguments));
  fix_point(table);
  require_same_schema(keeper, probe);
  call_finish(&watcher);

  /* DROP TABLE connects first, so a table that has lost its subject must still connect. */
  if (call_ok(keeper)) {
    call_check(keeper, sqlite3_declare_vtab(conn->db, table->shape.declaration));
  }
  int rc = keeper->rc;
  if (rc == SQLITE_ERROR && !creating) {
    const char *declaration = table->shape.declaration;
    rc = sqlite3_declare_vtab(conn->db, declaration ? declaration : "CREATE TABLE x(gone)");
  }
  if (rc == SQLITE_OK) rc = sqlite3_vtab_config(conn->db, SQLITE_VTAB_DIRECTONLY);
  if (rc == SQLITE_OK) {
    *out = &table->base;
  } else {
    asof_result(keeper, error);
    asof_disconnect(&table->base);
  }
  return rc;
}

static int asof_create(sqlite3 *db, void *connection, int argc, const char *const *argv,
                       sqlite3_vtab **out, char **error) {
  (void)db;
  return make_table(connection, argc, argv, true, out, error);
}

static int asof_connect(sqlite3 *db, void *connection, int argc, const char *const *argv,
                        sqlite3_vtab **out, char **error) {
  (void)db;
  return make_table(connection, argc, argv, false, out, error);
}

/* The first usable equality on a column that the log's index can serve, or -1. Adds to `plan` what
 * the scan must know of it. */
static int find_equality(sqlite3_index_info *info, int column, int *plan) {
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *term = &info->aConstraint[i];
    bool is = term->op == SQLITE_INDEX_CONSTRAINT_IS;
    if (term->iColumn != column || !term->usable) continue;
    if (term->op != SQLITE_INDEX_CONSTRAINT_EQ && !is) continue;
    const char *collation = sqlite3_vtab_collation(info, i);
    bool nocase = sqlite3_stricmp(collation, "NOCASE") == 0;
    if (!nocase && sqlite3_stricmp(collation, "BINARY") != 0) continue;
    *plan |= (nocase ? IGNORING_CASE : 0) | (is ? MATCHING_NULL : 0);
    return i;
  }
  return -1;
}

/* Both ask for their values after the `given` others, and return their part of the plan, or 0.
 * SQLite tests the constraints again, by the rules of affinity that only it can see. */

static int plan_by_key(const Shape *shape, sqlite3_index_info *info, int given) {
  int terms[MAX_KEY_COLUMNS], plan = BY_KEY, width = shape->key_width;
  for (int i = 0; i < width; i++) {
    terms[i] = find_equality(info, shape->key[i].column, &plan);
    if (terms[i] < 0) return 0;
  }
  for (int i = 0; i < width; i++) info->aConstraintUsage[terms[i]].argvIndex = ++given;
  return width ? plan : 0;
}

static int plan_by_rowid(int column, sqlite3_index_info *info, int given) {
  int unused = 0, term = find_equality(info, column, &unused);
  if (term < 0) return 0;
  info->aConstraintUsage[term].argvIndex = given + 1;
  return BY_ROWID;
}

/* Asks for the point. Returns false if the query names one that the join has yet to supply. */
static bool plan_point(int column, sqlite3_index_info *info) {
  bool named = false;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *term = &info->aConstraint[i];
    if (term->iColumn != column || term->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    named = true;
    if (!term->usable) continue;
    info->aConstraintUsage[i].argvIndex = 1;
    info->aConstraintUsage[i].omit = 1;
    info->idxNum = WITH_POINT;
    return true;
  }
  return !named;
}

static int asof_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  const AsofTable *table = (AsofTable *)vtab;
  if (!call_ok(&table->keeper)) return asof_result(&table->keeper, &vtab->zErrMsg);
  int hidden = table->shape.table.column_count;
  bool open = !arguments_have_point(&table->arguments);
  if (open && !plan_point(hidden + POINT_COLUMN, info)) return SQLITE_CONSTRAINT;

  int given = info->idxNum == WITH_POINT;
  int plan = plan_by_rowid(open ? hidden + ROWID_COLUMN : -1, info, given);
  if (!plan) plan = plan_by_key(&table->shape, info, given);
  info->idxNum |= plan;
  /* SQLite also asks about each arm of an OR, without the point. That must never win. */
  info->estimatedCost = open && !given ? 1e30 : plan ? 20 : 1e7;
  info->estimatedRows = plan ? 1 : 100000;
  return SQLITE_OK;
}

static int asof_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out) {
  const AsofTable *table = (AsofTable *)vtab;
  AsofCursor *cursor = zalloc(sizeof *cursor);
  if (!cursor) return SQLITE_NOMEM;
  cursor->call = call_start(table->keeper.conn);
  cursor->call.schema = table->shape.schema;
  *out = &cursor->base;
  return SQLITE_OK;
}

static int asof_close(sqlite3_vtab_cursor *base) {
  call_finish(&((AsofCursor *)base)->call);
  sqlite3_free(base);
  return SQLITE_OK;
}

/* Does what all of a cursor's scans share. They see one state of the file. */
static void prepare_cursor(AsofCursor *cursor, const AsofTable *table) {
  Call *call = &cursor->call;
  const Shape *shape = &table->shape;
  bool present = sqlite3_db_readonly(call->db, shape->schema) >= 0 && schema_present(call);
  const char *name = present ? query_text(call, SQL(name_of_table), "i", shape->table_id) : NULL;
  if (sqlite3_stricmp(name, shape->name) != 0) {
    call_error(call,
               "database \"%s\" no longer has the history of \"%s\"; drop temp.%s and create it "
               "again",
               shape->schema, shape->name, table->name);
  }
  cursor->point = table->point;
  /* A point that a prune has since overtaken is looked for again, and refused. */
  bool fixed = table->point != NOT_FIXED &&
               table->point >= query_int(call, SQL(asof_exact_from), "i", shape->table_id);
  if (!fixed) cursor->timeline = timeline_load(call, shape);
  if (!fixed && arguments_have_point(&table->arguments)) {
    cursor->point = point_of_arguments(call, cursor->timeline, &table->arguments);
  }
  cursor->scan = scan_new(call, shape);
  cursor->opened_mark = call->cleanups;
}

static int asof_next(sqlite3_vtab_cursor *base) {
  AsofCursor *cursor = (AsofCursor *)base;
  cursor->on_row = call_ok(&cursor->call) && scan_next(&cursor->call, cursor->scan);
  return asof_result(&cursor->call, &base->pVtab->zErrMsg);
}

static int asof_filter(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int argc,
                       sqlite3_value **argv) {
  (void)plan_text, (void)argc;
  AsofCursor *cursor = (AsofCursor *)base;
  const AsofTable *table = (AsofTable *)base->pVtab;
  Call *call = &cursor->call;
  if (!cursor->scan) prepare_cursor(cursor, table);
  call_unwind(call, cursor->opened_mark);
  cursor->on_row = false;

  if (plan & WITH_POINT) {
    if (sqlite3_value_type(*argv) == SQLITE_NULL) return asof_result(call, &base->pVtab->zErrMsg);
    cursor->given_point = call_copy_value(call, *argv);
    cursor->point = point_of_value(call, cursor->timeline, *argv++);
  } else if (!arguments_have_point(&table->arguments)) {
    call_error(call, "\"%s\" was created with no point; read it as %s(seq) or %s(time)",
               table->name, table->name, table->name);
  }
  if (call_ok(call)) scan_start(call, cursor->scan, cursor->point, plan, argv);
  return asof_next(base);
}

static int asof_eof(sqlite3_vtab_cursor *base) {
  return !((AsofCursor *)base)->on_row;
}

static int asof_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  const AsofCursor *cursor = (AsofCursor *)base;
  int hidden = column - ((AsofTable *)base->pVtab)->shape.table.column_count;
  if (hidden == ROWID_COLUMN) {
    sqlite3_result_int64(context, scan_rowid(cursor->scan));
    return SQLITE_OK;
  }
  sqlite3_value *value = hidden < 0 ? scan_value(cursor->scan, column) : cursor->given_point;
  if (value) sqlite3_result_value(context, value);
  return SQLITE_OK;
}

static int asof_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = scan_rowid(((AsofCursor *)base)->scan);
  return SQLITE_OK;
}

void asof_register(Call *call) {
  static const sqlite3_module methods = {
      .xCreate = asof_create,
      .xConnect = asof_connect,
      .xDisconnect = asof_disconnect,
      .xDestroy = asof_disconnect,
      .xBestIndex = asof_best_index,
      .xOpen = asof_open,
      .xClose = asof_close,
      .xFilter = asof_filter,
      .xNext = asof_next,
      .xEof = asof_eof,
      .xColumn = asof_column,
      .xRowid = asof_rowid,
  };
  module_register(call, "behalf_asof", &methods);
}
