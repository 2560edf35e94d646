#include "seal/seal.h"

#include "schema/install.h"
#include "seal/hashes.h"

static void zero_freed_space(Call *call) {
  enum { OFF, ON };
  int was = pragma_number(call, "secure_delete");
  if (was != ON) pragma_override(call, "secure_delete", "ON", was == OFF ? "OFF" : "FAST");
}

void erasure_begin(Call *call) {
  schema_require(call, PIECE(erasures));
  zero_freed_space(call);
  query_run(call, SQL(clear_plan), "");
}

static void refuse_altered(Call *call, const char *what) {
  call_fail(call, SQLITE_CONSTRAINT,
            "%s since it was sealed, and removing it would hide that; see behalf_check", what);
}

static void verify_planned_items(Call *call) {
  Sha256 sha = sha256_new();
  sqlite3_stmt *items = query(call, SQL(planned_items), "");
  while (query_row(call, items)) {
    const char *fault = item_fault(call, &sha, items);
    if (fault) refuse_altered(call, call_printf(call, "%s %s", item_name(call, items), fault));
  }
}

/* `next` is a template that finds the next seq whose stretch needs it, given a seq and a table. */
static void redact_stretches(Call *call, Sql next, sqlite3_int64 table_id) {
  const char *types = table_id ? "ii" : "i";
  sqlite3_int64 seq = query_int(call, next, types, (sqlite3_int64)0, table_id);
  StretchHasher *hasher = seq ? stretch_hasher_new(call) : NULL;
  while (hasher && seq && call_ok(call)) {
    Cleanup *mark = call->cleanups;
    sqlite3_stmt *item = query(call, SQL(stretch_at), "i", seq);
    sqlite3_int64 last = query_row(call, item) ? sqlite3_column_int64(item, ITEM_A) : 0;
    if (last < seq || !stretch_redact(hasher, item)) {
      refuse_altered(call, call_printf(call, "history around seq %lld was altered", seq));
    }
    call_unwind(call, mark);
    seq = query_int(call, next, types, last, table_id);
  }
}

void erasure_prepare(Call *call) {
  if (!pieces_have(call, PIECE(seals))) return;
  Cleanup *mark = call->cleanups;
  verify_planned_items(call);
  query_run(call, SQL(release_planned_items), "");
  redact_stretches(call, SQL(next_planned_seq), 0);
  call_unwind(call, mark);
}

void erasure_detach_salts(Call *call, sqlite3_int64 table_id) {
  Cleanup *mark = call->cleanups;
  zero_freed_space(call);
  query_run(call, SQL(clear_plan), "");
  if (pieces_have(call, PIECE(seals)))
    redact_stretches(call, SQL(next_sealed_seq_of_table), table_id);
  call_unwind(call, mark);
}
