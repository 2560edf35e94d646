#include "seal/hashes.h"

/* When a sealed row may rightly be gone. */
typedef enum Departure { NEVER_GOES, GOES_WITH_SESSION, GOES_WITH_PRUNE } Departure;

typedef struct ItemKind {
  const char *kind, *table, *noun;
  PieceName piece;
  Sql fields;   /* see sql/seal/rows.sql */
  int erasable; /* how many of its fields */
  Departure departure;
  Sql credit; /* the attribution that format 2 added, or NULL */
  Sql cells;  /* further rows that are erased together with its fields, or NULL */
} ItemKind;

static const ItemKind kinds[] = {
    {"message", "behalf_feed", "the message with seq", PIECE(conversations), SQL(fields_of_message),
     3, GOES_WITH_SESSION, NULL, NULL},
    {"event", "behalf_events", "event", PIECE(history), SQL(fields_of_event), 1, GOES_WITH_PRUNE,
     SQL(call_of_event), NULL},
    {"kept", "behalf_kept", "kept value", PIECE(rules), SQL(fields_of_kept), 3, NEVER_GOES,
     SQL(call_of_kept), NULL},
    {"turn", "behalf_turns", "turn", PIECE(conversations), SQL(fields_of_turn), 0, GOES_WITH_PRUNE,
     SQL(credit_of_turn), NULL},
    {"outcome", "behalf_turns", "the end of turn", PIECE(conversations), SQL(fields_of_outcome), 0,
     GOES_WITH_PRUNE, SQL(credit_of_outcome), NULL},
    {"request", "behalf_requests", "request", PIECE(conversations), SQL(fields_of_request), 0,
     GOES_WITH_PRUNE, NULL, NULL},
    {"response", "behalf_requests", "the response to request", PIECE(conversations),
     SQL(fields_of_response), 0, GOES_WITH_PRUNE, NULL, NULL},
    {"session", "behalf_sessions", "session", PIECE(conversations), SQL(fields_of_session), 0,
     NEVER_GOES, SQL(credit_of_session), NULL},
    {"fork", "behalf_sessions", "the start of session", PIECE(conversations), SQL(fields_of_fork),
     0, GOES_WITH_SESSION, NULL, NULL},
    {"status", "behalf_status_events", "status event", PIECE(rules), SQL(fields_of_status), 0,
     NEVER_GOES, SQL(call_of_status), NULL},
    {"undo", "behalf_undos", "undo", PIECE(undos), SQL(fields_of_undo), 0, NEVER_GOES, NULL, NULL},
    {"proposal", "behalf_proposals", "proposal", PIECE(grants), SQL(fields_of_proposal), 1,
     NEVER_GOES, NULL, SQL(cells_of_proposal)},
    {"erased", "behalf_erased", "erasure record", PIECE(erasures), SQL(fields_of_erased), 0,
     NEVER_GOES, NULL, NULL},
    {"prune", "behalf_prunes", "prune", PIECE(erasures), SQL(fields_of_prune), 0, NEVER_GOES, NULL,
     NULL},
};

static const ItemKind *kind_of(Call *call, sqlite3_stmt *item) {
  if (!call_ok(call) || sqlite3_column_type(item, ITEM_KIND) != SQLITE_TEXT) return NULL;
  const char *name = query_peek(call, item, ITEM_KIND).start;
  for (size_t i = 0; name && i < COUNT(kinds); i++) {
    if (strcmp(kinds[i].kind, name) == 0) return &kinds[i];
  }
  return NULL;
}

/* Stands on the first row that `lookup` gives for the item, or is NULL if there is none. */
static sqlite3_stmt *find_row(Call *call, Sql lookup, sqlite3_stmt *item) {
  sqlite3_stmt *fields = query(call, lookup, "v", sqlite3_column_value(item, ITEM_SUBJECT));
  return query_row(call, fields) ? fields : NULL;
}

static Hash commit_to_fields(Call *call, Sha256 *sha, const ItemKind *kind, sqlite3_stmt *item,
                             sqlite3_stmt *fields, const Salt *salt) {
  sha256_add(sha, salt, sizeof *salt);
  encode_columns(call, sha, fields, 0, kind->erasable);
  sqlite3_stmt *cells = kind->cells ? find_row(call, kind->cells, item) : NULL;
  for (; cells; cells = query_row(call, cells) ? cells : NULL)
    encode_columns(call, sha, cells, 0, sqlite3_column_count(cells));
  return sha256_finish(sha);
}

/* A row with no credit hashes as it did in format 1. */
static Hash hash_rows(Call *call, Sha256 *sha, const ItemKind *kind, sqlite3_stmt *item,
                      sqlite3_stmt *fields, const Hash *commitment) {
  sha256_add(sha, "R", 1);
  if (kind->erasable) sha256_add(sha, commitment, sizeof *commitment);
  do {
    encode_columns(call, sha, fields, kind->erasable, sqlite3_column_count(fields));
  } while (query_row(call, fields));
  sqlite3_stmt *credit = kind->credit ? find_row(call, kind->credit, item) : NULL;
  if (credit) encode_additions(call, sha, credit, 0);
  return sha256_finish(sha);
}

void item_seal(Call *call, Sha256 *sha, sqlite3_stmt *item) {
  const ItemKind *kind = kind_of(call, item);
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *fields = kind ? find_row(call, kind->fields, item) : NULL;
  if (fields) {
    Salt salt = salt_new();
    Hash commitment =
        kind->erasable ? commit_to_fields(call, sha, kind, item, fields, &salt) : (Hash){0};
    Hash hash = hash_rows(call, sha, kind, item, fields, &commitment);
    const Text none = {0};
    query_run(call, SQL(store_hash), "ixxx", sqlite3_column_int64(item, ITEM_ID), BYTES_OF(hash),
              kind->erasable ? BYTES_OF(commitment) : none, kind->erasable ? BYTES_OF(salt) : none);
  }
  call_unwind(call, mark);
}

static bool is_intact(Call *call, Sha256 *sha, const ItemKind *kind, sqlite3_stmt *item,
                      sqlite3_stmt *fields) {
  Hash commitment = {0};
  if (kind->erasable) {
    if (!column_read_blob(call, item, ITEM_COMMITMENT, &commitment, sizeof commitment))
      return false;
    Salt salt;
    if (column_read_blob(call, item, ITEM_SALT, &salt, sizeof salt)) {
      Hash found = commit_to_fields(call, sha, kind, item, fields, &salt);
      if (!hash_same(&found, &commitment)) return false;
    } else if (!query_int(call, SQL(is_erased), "tv", kind->kind,
                          sqlite3_column_value(item, ITEM_SUBJECT))) {
      return false;
    }
  }
  Hash hash = hash_rows(call, sha, kind, item, fields, &commitment);
  return column_is_hash(call, item, ITEM_HASH, &hash);
}

/* As the phrase is_pruned_item. The last prune's remainder covers which items are. */
static bool is_pruned(sqlite3_stmt *item) {
  int type = sqlite3_column_type(item, ITEM_SALT);
  return type == SQLITE_INTEGER && sqlite3_column_int64(item, ITEM_SALT) == 0;
}

const char *item_fault(Call *call, Sha256 *sha, sqlite3_stmt *item) {
  const ItemKind *kind = kind_of(call, item);
  if (!kind) return NULL;
  if (!pieces_have(call, kind->piece)) return "was removed";
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *fields = find_row(call, kind->fields, item);
  bool sound;
  if (kind->departure == GOES_WITH_PRUNE && is_pruned(item)) {
    sound = !fields || !kind->erasable; /* a name can be used again, but not a number */
  } else if (fields) {
    sound = is_intact(call, sha, kind, item, fields);
  } else {
    sound = kind->departure == GOES_WITH_SESSION &&
            query_int(call, SQL(session_is_gone), "v", sqlite3_column_value(item, ITEM_A));
  }
  call_unwind(call, mark);
  if (sound) return NULL;
  return fields ? "was altered" : "was removed";
}

const char *item_name(Call *call, sqlite3_stmt *item) {
  const ItemKind *kind = kind_of(call, item);
  return call_printf(call, "%s %!.300s", kind ? kind->noun : "item",
                     value_quoted(call, sqlite3_column_value(item, ITEM_SUBJECT)));
}

const char *item_table(Call *call, sqlite3_stmt *item) {
  const ItemKind *kind = kind_of(call, item);
  return kind ? kind->table : "behalf_sealed";
}
