#include "seal/hashes.h"

static sqlite3_value *cell_value(sqlite3_stmt *entry, int cell) {
  return sqlite3_column_value(entry, ENTRY_CELL_0 + cell);
}

static Hash commit_to_cell(Call *call, Sha256 *sha, const Salt *salt, sqlite3_value *value) {
  sha256_add(sha, salt, sizeof *salt);
  encode_value(call, sha, value);
  return sha256_finish(sha);
}

void salts_derive(Sha256 *sha, const Salt *seed, int number, Salt pair[2]) {
  sha256_add(sha, seed, sizeof *seed);
  sha256_add(sha, &(uint8_t){(uint8_t)(0x80 + number)}, 1); /* no value starts with that byte */
  union {
    Hash hash;
    Salt halves[2];
  } derived = {sha256_finish(sha)};
  pair[0] = derived.halves[0];
  pair[1] = derived.halves[1];
}

void entry_open(Call *call, Sha256 *sha, sqlite3_stmt *entry, const Salt *seed, Opening *opening) {
  Salt pair[2];
  opening->salted = opening->committed = 0;
  for (int cell = 0, rank = 0; cell < ENTRY_CELLS; cell++) {
    sqlite3_value *value = cell_value(entry, cell);
    if (sqlite3_value_type(value) == SQLITE_NULL) continue;
    if (rank % 2 == 0) salts_derive(sha, seed, rank / 2, pair);
    opening->salted |= 1U << cell;
    opening->salts[cell] = pair[rank++ % 2];
    opening->commitments[cell] = commit_to_cell(call, sha, &opening->salts[cell], value);
  }
}

static bool is_blank_cell(Call *call, sqlite3_value *value, int cell) {
  if (cell == 0 || cell == ENTRY_CELLS - 1) return query_int(call, SQL(is_alias), "v", value);
  return sqlite3_value_type(value) == SQLITE_NULL;
}

static bool detached_salt_fits(Call *call, Sha256 *sha, sqlite3_stmt *entry, int cell,
                               const Hash *commitment) {
  Cleanup *mark = call->cleanups;
  sqlite3_stmt *stored =
      query(call, SQL(detached_salt), "ib", sqlite3_column_int64(entry, ENTRY_SEQ), cell);
  Salt salt;
  bool found = query_row(call, stored) && column_read_blob(call, stored, 0, &salt, sizeof salt);
  call_unwind(call, mark);
  if (!found) return false;
  Hash hash = commit_to_cell(call, sha, &salt, cell_value(entry, cell));
  return hash_same(&hash, commitment);
}

bool entry_reopen(Call *call, Sha256 *sha, sqlite3_stmt *entry, Opening *opening) {
  sqlite3_int64 lost =
      query_int(call, SQL(read_lost_cells), "i", sqlite3_column_int64(entry, ENTRY_SEQ));
  for (int cell = 0; cell < ENTRY_CELLS; cell++) {
    sqlite3_value *value = cell_value(entry, cell);
    if (opening->salted >> cell & 1) {
      opening->commitments[cell] = commit_to_cell(call, sha, &opening->salts[cell], value);
    } else if (!(opening->committed >> cell & 1)) {
      if (sqlite3_value_type(value) != SQLITE_NULL) return false;
    } else if ((sqlite3_uint64)lost >> cell & 1) {
      if (!is_blank_cell(call, value, cell)) return false;
    } else if (!detached_salt_fits(call, sha, entry, cell, &opening->commitments[cell])) {
      return false;
    }
  }
  return true;
}

Hash entry_hash(Call *call, Sha256 *sha, sqlite3_stmt *entry, const Hash *scope,
                const Opening *opening) {
  uint32_t cells = opening->salted | opening->committed;
  uint8_t head[5] = {'E'};
  sha256_put32(head + 1, cells);
  sha256_add(sha, head, sizeof head);
  encode_columns(call, sha, entry, ENTRY_SEQ, ENTRY_CELL_0);
  sha256_add(sha, scope, sizeof *scope);
  for (int cell = 0; cell < ENTRY_CELLS; cell++) {
    if (cells >> cell & 1) sha256_add(sha, &opening->commitments[cell], sizeof(Hash));
  }
  return sha256_finish(sha);
}

void entry_detach_salts(Call *call, sqlite3_int64 seq, Opening *opening) {
  for (int cell = 0; cell < ENTRY_CELLS; cell++) {
    if (!(opening->salted >> cell & 1)) continue;
    query_run(call, SQL(detach_salt), "ibx", seq, cell, BYTES_OF(opening->salts[cell]));
  }
  opening->committed |= opening->salted;
  opening->salted = 0;
}
