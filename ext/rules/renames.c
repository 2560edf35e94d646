#include "rules/renames.h"

#include "capture/hidden.h"
#include "rules/kinds.h"
#include "schema/objects.h"
#include "scope/stack.h"

/* In this file, `table` is NULL where the names are those of tables. */

static bool is_known_name(Call *call, const char *table, const char *name) {
  return table ? query_int(call, SQL(is_known_column), "tt", table, name)
               : query_int(call, SQL(is_known_table), "t", name);
}

static const char *spare_name(Call *call, const char *table, const char *name) {
  const char *spare = call_printf(call, "%s (former)", name);
  for (int n = 2; is_known_name(call, table, spare); n++) {
    spare = call_printf(call, "%s (former %d)", name, n);
  }
  return spare;
}

static int reword_table_in_options(Call *call, const Rename *rename) {
  int changed = 0;
  for (size_t i = 0; rule_kind_at(i); i++) {
    Sql reword = rule_kind_at(i)->follow_table_rename;
    if (reword) changed += query_run(call, reword, "tt", rename->from, rename->to);
  }
  return changed;
}

/* Writes one rename, in the rules too if they are to follow, and records it if it
 * changed anything. */
static void store_rename(Call *call, const char *table, const Rename *rename, bool in_rules) {
  Cleanup *mark = call->cleanups;
  const char *from = rename->from, *to = rename->to;
  scopes_begin_upkeep(call);
  int changed = table ? query_run(call, SQL(rename_registered_column), "ttt", table, from, to)
                      : query_run(call, SQL(rename_registered_table), "tt", from, to);
  if (!table) changed += query_run(call, SQL(rename_ruled_table), "tt", from, to);
  if (in_rules) {
    changed += table ? rules_reword(call, table, rename) : reword_table_in_options(call, rename);
  }
  if (in_rules && pieces_have(call, PIECE(grants)))
    call->conn->catalog->rename_in_grants(call, table, rename);
  call_unwind(call, mark);
  if (!changed) return;
  query_run(call, SQL(record_rename), "tttt", table ? "rename_column" : "rename_table",
            table ? table : to, from, to);
}

/* Moves aside the history of something that is gone, whose name the rename takes. Rules that named
 * it go on naming what has that name. A column that is closed already does not displace one: the
 * rename is being told late, and joins the two halves of one history. */
static void make_way(Call *call, const char *table, const Rename *rename) {
  if (sqlite3_stricmp(rename->from, rename->to) == 0 || !is_known_name(call, table, rename->to))
    return;
  if (table && !query_int(call, SQL(is_open_column), "tt", table, rename->from)) return;
  if (table) {
    Cleanup *mark = call->cleanups;
    scopes_begin_upkeep(call);
    query_run(call, SQL(close_named_column), "tt", table, rename->to);
    call_unwind(call, mark);
  }
  store_rename(call, table, &(Rename){rename->to, spare_name(call, table, rename->to), NULL},
               false);
}

/* Whether another of the renames has yet to give up the name that this one takes. */
static bool must_wait(const Rename *renames, const Rename *rename) {
  for (const Rename *other = renames; other; other = other->next) {
    if (other != rename && sqlite3_stricmp(other->from, rename->to) == 0) return true;
  }
  return false;
}

/* One at a time, so that the events can be replayed in order. A cycle goes by way of a
 * spare name. */
static void apply_renames(Call *call, const char *table, Rename *renames) {
  while (renames && call_ok(call)) {
    Rename **link = &renames;
    while (*link && must_wait(renames, *link)) link = &(*link)->next;
    if (*link) {
      make_way(call, table, *link);
      store_rename(call, table, *link, true);
      *link = (*link)->next;
    } else {
      Rename aside = {renames->from, spare_name(call, table, renames->from), NULL};
      store_rename(call, table, &aside, true);
      renames->from = aside.to;
    }
  }
}

void renames_of_tables(Call *call, Rename *renames) {
  apply_renames(call, NULL, renames);
}

void renames_of_columns(Call *call, const char *table, Rename *renames) {
  apply_renames(call, table, renames);
}

Rename *renames_find_tables(Call *call) {
  enum { KNOWN, PRESENT };
  Rename *renames = NULL;
  sqlite3_stmt *moved = query(call, SQL(moved_tables), "");
  while (query_row(call, moved)) {
    const char *known = query_column(call, moved, KNOWN);
    rename_add(call, &renames, known, query_column(call, moved, PRESENT));
  }
  return call_ok(call) ? renames : NULL;
}

static void apply_as_nobody(Call *call, const char *table, Rename *renames) {
  Cleanup *mark = call->cleanups;
  scopes_begin_upkeep(call);
  apply_renames(call, table, renames);
  call_unwind(call, mark);
}

static void follow_tables(Call *call, Rename *moved) {
  apply_as_nobody(call, NULL, moved);
  hidden_mark_set_aside(call);
}

bool renames_follow_columns(Call *call, const char *table) {
  Cleanup *mark = call->cleanups;
  Rename *renames = witness_renames(call, table);
  bool found = renames != NULL;
  if (found) {
    apply_as_nobody(call, query_text(call, SQL(spelling_of_table), "t", table), renames);
    witness_restate(call, table, NULL);
  }
  call_unwind(call, mark);
  return found;
}

/* An app may track its tables one call at a time, and each call would look at every table. So the
 * connection remembers the state in which main had no rename. It does so only outside the host's
 * transactions, where no rollback can bring one back. */
void renames_follow_tables(Call *call) {
  FileState state = {0}, *quiet = &call->conn->no_table_renamed;
  bool remembers = savepoint_is_outermost(call) && strcmp(call->schema, "main") == 0;
  if (remembers) {
    state = (FileState){sqlite3_total_changes64(call->db), query_int(call, SQL(data_version), ""),
                        query_int(call, SQL(schema_version), "")};
    if (memcmp(&state, quiet, sizeof state) == 0) return;
  }
  if (query_int(call, SQL(any_witness_moved), "")) {
    follow_tables(call, renames_find_tables(call));
  } else if (remembers && call_ok(call)) {
    *quiet = state;
  }
}

void renames_follow(Call *call, const char *table) {
  renames_follow_tables(call);
  renames_follow_columns(call, table);
}

Names renames_follow_all(Call *call) {
  Names found = {0};
  Rename *moved = renames_find_tables(call);
  for (const Rename *rename = moved; rename; rename = rename->next) {
    names_add(call, &found, rename->to);
  }
  follow_tables(call, moved);
  Names tables = query_names(call, SQL(tables_in_care), "");
  for (const Name *table = tables.first; table; table = table->next) {
    if (renames_follow_columns(call, table->text)) names_add(call, &found, table->text);
  }
  return found;
}
