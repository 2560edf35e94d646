#include "seal/seal.h"

Hash remainder_hash(Call *call, sqlite3_int64 horizon) {
  Cleanup *mark = call->cleanups;
  Sha256 sha = sha256_new();
  sqlite3_stmt *entries = query(call, SQL(remaining_entries), "i", horizon);
  while (query_row(call, entries)) encode_columns(call, &sha, entries, 0, 2);
  sqlite3_stmt *marks = query(call, SQL(remaining_marks), "");
  while (query_row(call, marks)) {
    encode_columns(call, &sha, marks, 0, 2);
  }
  call_unwind(call, mark);
  return sha256_finish(&sha);
}

bool remainder_is_intact(Call *call) {
  enum { LAST_SEQ, REMAINDER };
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *prune = query(call, SQL(last_prune), "");
  bool intact;
  if (query_row(call, prune)) {
    Hash found = remainder_hash(call, sqlite3_column_int64(prune, LAST_SEQ));
    intact = column_is_hash(call, prune, REMAINDER, &found);
  } else {
    intact = !query_row(call, query(call, SQL(remaining_marks), ""));
  }
  call_unwind(call, mark);
  return intact;
}
