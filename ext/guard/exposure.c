#include "guard/exposure.h"

#include "base/map.h"
#include "capture/capture.h"
#include "capture/hidden.h"
#include "capture/witness.h"
#include "guard/authorizer.h"
#include "rules/kinds.h"
#include "rules/rules.h"
#include "schema/install.h"

typedef struct Exposures {
  Arena arena;
  Map tables;
  Map functions; /* the built-in ones that are allowed; the host can change any other */
} Exposures;

static const char *const NO_COLUMNS[] = {NULL};
static const Exposure ABSENT = {SIGHT_ABSENT, .secrets = NO_COLUMNS, .unrecorded = NO_COLUMNS};

static void free_exposures(Exposures *exposures) {
  arena_clear(&exposures->arena);
  sqlite3_free(exposures);
}

/* SQLite prepares a statement again after any change of the schema, by any connection, and after
 * the rollback of one. Each change to a table's masks or rules changes its triggers. */
void exposures_refresh(Call *call) {
  Connection *conn = call->conn;
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *probe = query(call, SQL(schema_probe), "");
  bool unchanged = query_row(call, probe) &&
                   !sqlite3_stmt_status(probe, SQLITE_STMTSTATUS_REPREPARE, true) &&
                   sqlite3_stmt_status(probe, SQLITE_STMTSTATUS_RUN, false) > 1;
  call_unwind(call, mark);
  if (conn->exposures && unchanged) return;
  if (conn->exposures) free_exposures(conn->exposures);
  conn->free_exposures = free_exposures;
  conn->exposures = zalloc(sizeof(Exposures));
  if (!conn->exposures) call_out_of_memory(call);
}

/* NULL on failure. */
static Exposures *remembered(Call *call) {
  if (!call_ok(call)) return NULL;
  call->conn->exposures->arena.call = call;
  return call->conn->exposures;
}

bool exposure_lists(const char *const *columns, const char *column) {
  while (*columns && sqlite3_stricmp(*columns, column) != 0) columns++;
  return *columns;
}

bool exposure_allows_builtin(const char *table) {
  static const char *const harmless[] = {"sqlite_master",
                                         "sqlite_schema",
                                         "sqlite_sequence",
                                         "json_each",
                                         "json_tree",
                                         "jsonb_each",
                                         "jsonb_tree",
                                         "generate_series",
                                         "pragma_table_info",
                                         "pragma_table_xinfo",
                                         "pragma_index_list",
                                         "pragma_index_info",
                                         "pragma_foreign_key_list",
                                         NULL};
  return exposure_lists(harmless, table);
}

static const char *const *keep_names(Arena *arena, Names names) {
  size_t count = 0;
  for (const Name *name = names.first; name; name = name->next) count++;
  const char **kept = (const char **)arena_alloc(arena, (count + 1) * sizeof *kept), **next = kept;
  for (const Name *name = names.first; kept && name; name = name->next) {
    *next++ = arena_copy(arena, text_of(name->text)).start;
  }
  return kept ? kept : NO_COLUMNS;
}

static bool has_masks(const Tracking *tracking) {
  for (const Place *place = tracking->registered; place; place = place->next) {
    if (place->open && place->treatment == TREAT_MASK) return true;
  }
  for (int i = 0; i < tracking->table->column_count; i++) {
    if (tracking->places[i].treatment == TREAT_MASK) return true;
  }
  return false;
}

/* Beside a masked column, a generated one may be made from it, and one that history does not know
 * yet may be that column under a new name. */
static void study_columns(Call *call, Arena *arena, Exposure *exposure, const Tracking *tracking) {
  const Table *table = tracking->table;
  bool masks = has_masks(tracking);
  const Rename *renames = masks ? witness_renames(call, table->name) : NULL;
  Names secrets = {0}, readable = {0}, unrecorded = {0};
  for (int i = 0; i < table->column_count; i++) {
    const Column *column = &table->columns[i];
    Treatment treatment = tracking->places[i].treatment;
    bool doubtful = column->generated || rename_count_givers(renames, column->name) > 0 ||
                    (tracking->id && !registry_is_placed(tracking, i));
    names_add(call, treatment == TREAT_MASK || (masks && doubtful) ? &secrets : &readable,
              column->name);
    if (treatment == TREAT_MASK || treatment == TREAT_EXCLUDE)
      names_add(call, &unrecorded, column->name);
  }
  exposure->secrets = keep_names(arena, secrets);
  exposure->unrecorded = keep_names(arena, unrecorded);
  if (secrets.first)
    exposure->readable = arena_printf(arena, "%s", names_join(call, readable, "%s"));
}

static void study_table(Call *call, Arena *arena, Exposure *exposure, const char *name) {
  Tracking *tracking = registry_load(call, table_load_any(call, name), true);
  if (!tracking) return;
  if (tracking->tracked) {
    exposure->table_id = tracking->id;
    exposure->is_recorded = !capture_is_behind(call, tracking) &&
                            query_int(call, SQL(is_being_recorded), "i", tracking->id);
  }
  hidden_inherit(call, tracking);
  study_columns(call, arena, exposure, tracking);
  if (rules_find(rules_load(call, name), messages_kind())) {
    exposure->sight = SIGHT_CLOSED;
    exposure->why = "it holds people's conversations";
  }
}

static const char *definition_of_virtual(Call *call, const char *name) {
  return query_text(call, SQL(virtual_table_definition), "t", name);
}

/* Only the modules that keep their rows in the file are known not to reach outside it. A full-text
 * index with `content` shows that table's values, and reads them when no authorizer listens. */
static const char *why_virtual_is_closed(Call *call, const char *definition) {
  static const char *const modules[] = {"fts3",      "fts4",    "fts5", "rtree",
                                        "rtree_i32", "geopoly", "vec0", NULL};
  Token token = token_first(definition);
  while (token.length > 0 && !token_is(token, "USING")) token = token_next(token);
  if (!exposure_lists(modules, token_unquote(call, token_next(token))))
    return "it is a virtual table of an unknown kind";
  for (; token.length > 0; token = token_next(token)) {
    if (!token_spells(token, "content") || !token_is(token_next(token), "=")) continue;
    const char *name = token_unquote(call, token_next(token_next(token)));
    const Exposure *source =
        *name && !definition_of_virtual(call, name) ? exposure_of(call, name) : &ABSENT;
    if (*name && (source->sight != SIGHT_TABLE || *source->secrets))
      return "it indexes what may be hidden";
  }
  return NULL;
}

/* A virtual table keeps its rows in tables that are named after it. */
static const char *definition_behind(Call *call, const char *name) {
  const char *own = definition_of_virtual(call, name), *end = strrchr(name, '_');
  return own || !end ? own
                     : definition_of_virtual(call, call_copy(call, name, (size_t)(end - name)));
}

static void study(Call *call, Arena *arena, Exposure *exposure, const char *name,
                  const char *type) {
  bool installed = schema_present(call);
  const char *own = definition_of_virtual(call, name);
  if (installed && schema_owns_table(call, name)) {
    exposure->sight = SIGHT_OURS;
  } else if (sqlite3_strnicmp(name, "sqlite_", sizeof "sqlite_" - 1) == 0) {
    exposure->sight = exposure_allows_builtin(name) ? SIGHT_TABLE : SIGHT_CLOSED;
    exposure->why = "it is SQLite's own";
  } else if (strcmp(type, "view") == 0) {
    exposure->sight = SIGHT_VIEW;
  } else {
    exposure->sight = SIGHT_TABLE;
    if (installed && !own) study_table(call, arena, exposure, name);
    const char *definition = exposure->table_id ? NULL : definition_behind(call, name);
    const char *why = definition ? why_virtual_is_closed(call, definition) : NULL;
    if (why)
      *exposure = (Exposure){SIGHT_CLOSED, why, .secrets = NO_COLUMNS, .unrecorded = NO_COLUMNS};
  }
}

/* The writer chooses how a name is spelt, so only the schema's own spelling is remembered. */
const Exposure *exposure_of(Call *call, const char *table) {
  enum { NAME, TYPE };
  Exposures *all = remembered(call);
  Exposure *exposure = all ? map_get(&all->tables, table) : NULL;
  if (exposure || !all) return exposure ? exposure : &ABSENT;
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *found = query(call, SQL(table_or_view), "t", table);
  bool exists = query_row(call, found);
  const char *name = exists ? query_column(call, found, NAME) : NULL,
             *type = exists ? query_column(call, found, TYPE) : NULL;
  exposure = map_get(&all->tables, name);
  if (name && type && !exposure && (exposure = arena_alloc(&all->arena, sizeof *exposure))) {
    *exposure = ABSENT;
    study(call, &all->arena, exposure, name, type);
    const char *key = arena_copy(&all->arena, text_of(name)).start;
    if (call_ok(call)) map_put(&all->arena, &all->tables, key, exposure);
  }
  call_unwind(call, mark);
  return exposure && call_ok(call) ? exposure : &ABSENT;
}

/* A host's function could do anything, unless the host has declared it deterministic or innocuous.
 * The functions of full-text search are declared as neither. */
bool exposure_allows_function(Call *call, const char *function) {
  enum { ALLOWED = 1, BUILT_IN };
  static const char *const harmless[] = {"behalf_current", "behalf_version", "match",
                                         "bm25",           "highlight",      "snippet",
                                         "offsets",        "matchinfo",      NULL};
  Exposures *all = remembered(call);
  if (!all || map_get(&all->functions, function) || exposure_lists(harmless, function)) return true;
  sqlite3_int64 verdict =
      is_named_as_ours(function) ? 0 : query_int(call, SQL(function_verdict), "t", function);
  const char *key = verdict == BUILT_IN ? arena_copy(&all->arena, text_of(function)).start : NULL;
  if (call_ok(call)) map_put(&all->arena, &all->functions, key, all);
  return verdict >= ALLOWED;
}
