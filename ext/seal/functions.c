#include "seal/seal.h"

#include "schema/install.h"
#include "scope/stack.h"
#include "seal/hashes.h"

static void add_stretches(Call *call, sqlite3_int64 seal, sqlite3_int64 last) {
  sqlite3_int64 done = query_int(call, SQL(sealed_seq), "");
  if (last < done) {
    call_error(
        call,
        "behalf_log ends at seq %lld, but was sealed up to %lld; restore the file from a backup",
        last, done);
  }
  StretchHasher *hasher = last > done ? stretch_hasher_new(call) : NULL;
  while (hasher && done < last && call_ok(call)) {
    /* What was pruned before any seal covered it needs no item. */
    done = query_int(call, SQL(skip_pruned), "ii", done, last);
    sqlite3_int64 end = last - done > STRETCH_LENGTH ? done + STRETCH_LENGTH : last;
    if (end > done) stretch_seal(hasher, seal, done + 1, end);
    done = end;
  }
}

static void add_row_items(Call *call, sqlite3_int64 seal) {
  static const Sql steps[] = {SQL(add_numbered_items), SQL(add_session_items),
                              SQL(add_turn_items),     SQL(add_request_items),
                              SQL(add_usage_items),    SQL(add_registry_items)};
  if (!query_int(call, SQL(has_seal), "")) query_run(call, SQL(note_all_unsealed), "");
  for (size_t i = 0; i < COUNT(steps); i++) query_run(call, steps[i], "i", seal);
  query_run(call, SQL(hold_sealed_messages), "");
  query_run(call, SQL(clear_unsealed), "");
}

static void seal_function(Call *call, const Args *args) {
  Option schema = {.key = "schema"};
  options_read(call, arg_value(args, 0), &schema, 1);
  options_use_schema(call, &schema);
  schema_require(call, PIECE(seals));
  scopes_begin_upkeep(call);

  sqlite3_stmt *next = query(call, SQL(next_seal), "");
  if (!query_row(call, next)) return;
  const char *previous = query_column(call, next, SEAL_DIGEST);
  sqlite3_int64 id = sqlite3_column_int64(next, SEAL_ID),
                before = query_int(call, SQL(last_item), "");
  add_stretches(call, id, sqlite3_column_int64(next, SEAL_LAST_SEQ));
  add_row_items(call, id);
  if (previous && query_int(call, SQL(last_item), "") == before) {
    return_text(args, previous);
    return;
  }

  Sha256 sha = sha256_new();
  sqlite3_stmt *items = query(call, SQL(items_after), "i", before);
  while (query_row(call, items)) item_seal(call, &sha, items);
  chain_start(&sha, previous ? previous : "");
  query_bind(call, items, "i", before);
  while (query_row(call, items)) chain_add_item(call, &sha, items);
  Digest digest = chain_finish(call, &sha, next);
  query_run(call, SQL(add_seal), "ivvvvt", id, sqlite3_column_value(next, SEAL_TIME),
            sqlite3_column_value(next, SEAL_LAST_SEQ),
            sqlite3_column_value(next, SEAL_LAST_FEED_SEQ),
            sqlite3_column_value(next, SEAL_LAST_EVENT), digest.text);
  return_text(args, digest.text);
}

void seal_register(Call *call) {
  static const Function functions[] = {
      {"behalf_seal", "[options]", 0, 1, seal_function, SQLITE_DIRECTONLY},
  };
  functions_register(call, functions, COUNT(functions));
}
