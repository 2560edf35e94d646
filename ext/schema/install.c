#include "schema/install.h"

#include "schema/upgrade.h"

/* 0 if the schema is not installed, and on failure. */
static sqlite3_int64 format_of_file(Call *call) {
  if (!call_ok(call)) return 0;
  sqlite3_stmt *stmt = query(call, SQL(read_format), "");
  bool found = query_row(call, stmt);
  if (call->rc == SQLITE_ERROR) {
    call_forgive(call);
    if (!query_int(call, SQL(has_table), "t", "behalf_meta")) {
      return query_int(call, SQL(evident_format), "");
    }
  }

  bool numbered = found && sqlite3_column_type(stmt, 0) == SQLITE_INTEGER;
  sqlite3_int64 format = numbered ? sqlite3_column_int64(stmt, 0) : 0;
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

bool schema_present(Call *call) {
  return format_of_file(call) > 0;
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

static void install(Call *call) {
  query_run(call, SQL(write_meta), "tb", "format", FORMAT);
  revision_store(call);
  for (const Object *object = schema_objects(call); object; object = object->next) {
    if (strcmp(object->name, "behalf_meta") != 0) object_create(call, object);
  }
  query_script(call, template_render(call, call->conn->catalog->rows, NULL));
}

/* An upgrade changes the schema, and rolling back such a change aborts every statement that the
 * connection is reading. So where one is, and the host has no transaction open, the upgrade is
 * committed by itself, before a failure or a dry run of the call can cause that rollback. */
static bool begin_write(Call *call, bool may_install) {
  bool upgrades_apart =
      sqlite3_get_autocommit(call->db) && sqlite3_txn_state(call->db, NULL) == SQLITE_TXN_READ;
  savepoint_open(call);
  if (!call_ok(call)) return false;
  Cleanup *mark = call->cleanups;
  if (!lock_installed(call) && (may_install || schema_present(call)) && lock_new(call) &&
      !query_int(call, SQL(evident_format), "")) {
    install(call);
  }
  sqlite3_int64 format = format_of_file(call);
  call_unwind(call, mark);
  if (format == 0 || format == FORMAT) return format > 0;
  upgrade_from(call, format);
  if (!upgrades_apart || !call_ok(call)) return call_ok(call);
  savepoint_close(call);
  return begin_write(call, may_install);
}

void schema_begin_write(Call *call) {
  /* Something that is no table has the first table's name. Let SQLite say what. */
  if (!begin_write(call, true)) query_script(call, template_render(call, SQL(meta_table), NULL));
}

bool schema_begin_write_if_present(Call *call) {
  return begin_write(call, false);
}

void schema_begin_write_if_alone(Call *call) {
  const Name *databases = database_names(call).first;
  if (databases && !databases->next) begin_write(call, false);
}

bool schema_can_restore(const Object *object) {
  /* These hold nothing between transactions, or nothing that a repair cannot work out. */
  static const char *const scratch[] = {
      "behalf_nothing",  "behalf_acting", "behalf_staged",   "behalf_notes",    "behalf_probe",
      "behalf_announce", "behalf_draft",  "behalf_listed",   "behalf_sweeping", "behalf_known",
      "behalf_erasing",  "behalf_rowids", "behalf_last_time"};
  for (size_t i = 0; i < COUNT(scratch); i++) {
    if (strcmp(scratch[i], object->name) == 0) return true;
  }
  if (strcmp(object->name, "behalf_meta") == 0) return object->state == OBJECT_MISSING;
  return strcmp(object->type, "table") != 0;
}

int schema_restore(Call *call) {
  int restored = 0;
  /* Dropping a view drops its triggers, so look again after each object. */
  for (;; restored++) {
    Cleanup *mark = call->cleanups;
    const Object *object = schema_objects(call);
    while (object && object->state == OBJECT_INTACT) object = object->next;
    if (!object) break;
    if (!schema_can_restore(object)) {
      call_error(call, "table %s is lost or altered; restore the file from a backup", object->name);
    }
    object_drop(call, object->type, object->name);
    object_create(call, object);
    call_unwind(call, mark);
  }
  query_run(call, SQL(write_meta), "tb", "format", FORMAT);
  query_script(call, template_render(call, call->conn->catalog->rows, NULL));
  return restored;
}

bool schema_owns(Call *call, const char *name, bool trigger) {
  if (sqlite3_strlike("behalf\\_%", name, '\\') != 0) return false;
  Cleanup *mark = call->cleanups;
  bool owned = objects_have(schema_objects(call), name, trigger);
  call_unwind(call, mark);
  return owned;
}
