#include "schema/install.h"

#include "schema/upgrade.h"

/* 0 if the schema is not installed, and on failure. Also reads the list of pieces. */
static sqlite3_int64 read_format_and_list(Call *call, Pieces *listed) {
  *listed = 0;
  if (!call_ok(call)) return 0;
  sqlite3_stmt *stmt = query(call, SQL(read_meta), "");
  bool found = query_row(call, stmt);
  if (call->rc == SQLITE_ERROR) {
    call_forgive(call);
    if (!query_int(call, SQL(has_table), "t", "behalf_meta")) {
      return query_int(call, SQL(evident_format), "");
    }
  }

  bool numbered = found && sqlite3_column_type(stmt, 0) == SQLITE_INTEGER;
  sqlite3_int64 format = numbered ? sqlite3_column_int64(stmt, 0) : 0;
  if (found) *listed = parts_listed(query_peek(call, stmt, 1).start);
  if (format > FORMAT) {
    call_error(
        call,
        "database \"%s\" has behalf format %lld, which is newer than this build's format %d; "
        "upgrade the extension",
        call->schema, format, FORMAT);
  } else if (format < 1) {
    call_error(call,
               "table behalf_meta in database \"%s\" has no format version; if the table is your "
               "own, rename it, and otherwise restore the file from a backup",
               call->schema);
  }
  return call_ok(call) ? format : 0;
}

/* The same, with the pieces that the database has even if they are not listed. */
static sqlite3_int64 format_of_file(Call *call, Pieces *pieces) {
  sqlite3_int64 format = read_format_and_list(call, pieces);
  if (format == 1) *pieces |= parts_usual();
  if (format > 1 && !*pieces) *pieces = parts_evident(call, 0);
  pieces_remember(call, *pieces);
  return format;
}

bool schema_present(Call *call) {
  Pieces pieces;
  return format_of_file(call, &pieces) > 0;
}

Pieces schema_read_pieces(Call *call) {
  Cleanup *mark = call->cleanups;
  Pieces pieces;
  format_of_file(call, &pieces);
  call_unwind(call, mark);
  return pieces;
}

/* Takes the write lock, if the schema is there to take it with. */
static bool lock_installed(Call *call) {
  query_run(call, SQL(take_write_lock), "");
  if (call->rc != SQLITE_ERROR) return true;
  call_forgive(call);
  return false;
}

/* Takes the write lock by creating the first table. Fails if another connection just did. */
static bool lock_new(Call *call) {
  query_script(call, template_render(call, SQL(meta_table), NULL));
  if (call->rc != SQLITE_ERROR) return true;
  call_forgive(call);
  return false;
}

static void install(Call *call, Pieces pieces) {
  query_run(call, SQL(write_meta), "tb", "format", FORMAT);
  revision_store(call);
  parts_add(call, 0, pieces);
}

/* A database without the schema gets the pieces `initial`, if there are any. One with it gets what
 * it lacks of `wanted`. `restored` is for upgrade_from().
 *
 * An upgrade or a new piece changes the schema, and rolling back such a change aborts every
 * statement that the connection is reading. So where one is, and the host has no transaction open,
 * the change is committed by itself, before a failure or a dry run of the call can roll it back. */
static bool begin_write(Call *call, Pieces initial, Pieces wanted, int *restored) {
  bool commits_apart =
      sqlite3_get_autocommit(call->db) && sqlite3_txn_state(call->db, NULL) == SQLITE_TXN_READ;
  savepoint_open(call);
  if (!call_ok(call)) return false;
  Cleanup *mark = call->cleanups;
  if (!lock_installed(call) && (initial || schema_present(call)) && lock_new(call) &&
      !query_int(call, SQL(evident_format), "")) {
    install(call, initial | wanted);
  }
  Pieces pieces;
  sqlite3_int64 format = format_of_file(call, &pieces);
  call_unwind(call, mark);
  if (format == 0 || (format == FORMAT && !(wanted & ~pieces))) return format > 0;
  if (format < FORMAT) {
    upgrade_from(call, format, restored);
  } else {
    parts_add(call, pieces, wanted);
  }
  if (commits_apart && call_ok(call) && !(restored && *restored)) savepoint_close(call);
  return call_ok(call) && begin_write(call, initial, wanted, restored);
}

static void begin_write_or_fail(Call *call, Pieces initial, Pieces wanted, int *restored) {
  if (begin_write(call, initial, wanted, restored)) return;
  /* Something that is no table has the first table's name. Let SQLite say what. */
  query_script(call, template_render(call, SQL(meta_table), NULL));
}

void schema_begin_write(Call *call) {
  begin_write_or_fail(call, parts_usual(), 0, NULL);
}

void schema_require(Call *call, PieceName piece) {
  begin_write_or_fail(call, parts_usual(), pieces_only(piece), NULL);
}

void schema_require_parts(Call *call, Pieces parts) {
  begin_write_or_fail(call, parts, parts, NULL);
}

bool schema_begin_write_if_present(Call *call) {
  return begin_write(call, 0, 0, NULL);
}

void schema_begin_write_if_alone(Call *call) {
  const Name *databases = database_names(call).first;
  if (databases && !databases->next) begin_write(call, 0, 0, NULL);
}

bool schema_can_restore(const Object *object) {
  /* These hold nothing between transactions, or nothing that a repair cannot work out. */
  static const char *const scratch[] = {
      "behalf_nothing",   "behalf_acting",   "behalf_staged",  "behalf_notes",
      "behalf_probe",     "behalf_announce", "behalf_draft",   "behalf_listed",
      "behalf_sweeping",  "behalf_known",    "behalf_erasing", "behalf_rowids",
      "behalf_last_time", "behalf_budgets",  "behalf_leeway",  "behalf_submitted_rows"};
  for (size_t i = 0; i < COUNT(scratch); i++) {
    if (strcmp(scratch[i], object->name) == 0) return true;
  }
  if (strcmp(object->name, "behalf_meta") == 0 || strcmp(object->name, "behalf_prices") == 0)
    return object->state == OBJECT_MISSING;
  return strcmp(object->type, "table") != 0;
}

/* Makes the first object anew that needs it, and returns whether there was one. */
static bool restore_first(Call *call, Pieces pieces, int *restored) {
  for (const Object *object = parts_objects(call, pieces); object; object = object->next) {
    if (object->state == OBJECT_INTACT) continue;
    if (!schema_can_restore(object)) {
      call_error(call, "table %s is lost or altered; restore the file from a backup", object->name);
    }
    *restored += object_is_damaged(object);
    object_drop(call, object->type, object->name);
    object_create(call, object);
    if (!object_left_for_later(call, object)) return true;
  }
  return false;
}

int schema_restore(Call *call) {
  int restored = 0;
  begin_write_or_fail(call, parts_usual(), 0, &restored);
  Pieces pieces = parts_evident(call, pieces_present(call));
  /* Dropping a view drops its triggers, so look again after each object. */
  Cleanup *mark = call->cleanups;
  while (restore_first(call, pieces, &restored)) call_unwind(call, mark);
  query_run(call, SQL(write_meta), "tb", "format", FORMAT);
  parts_store(call, pieces);
  parts_reset_rows(call, pieces);
  return restored;
}

static bool has_our_prefix(const char *name) {
  return sqlite3_strlike("behalf\\_%", name, '\\') == 0;
}

bool schema_owns_table(Call *call, const char *name) {
  return has_our_prefix(name) && names_have(parts_tables(call), name);
}

bool schema_owns(Call *call, const char *name, bool trigger) {
  if (!has_our_prefix(name)) return false;
  Cleanup *mark = call->cleanups;
  bool owned = objects_have(parts_render(call), name, trigger);
  call_unwind(call, mark);
  return owned;
}
