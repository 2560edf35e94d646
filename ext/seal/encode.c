#include "seal/hashes.h"

enum { NULL_TAG, INTEGER_TAG, FLOAT_TAG, TEXT_TAG, BLOB_TAG };

static void encode_number(Sha256 *sha, uint8_t tag, uint64_t bits) {
  uint8_t bytes[9] = {tag};
  sha256_put32(bytes + 1, (uint32_t)(bits >> 32));
  sha256_put32(bytes + 5, (uint32_t)bits);
  sha256_add(sha, bytes, sizeof bytes);
}

static void encode_bytes(Call *call, Sha256 *sha, uint8_t tag, sqlite3_value *value) {
  const void *data = tag == TEXT_TAG ? sqlite3_value_text(value) : sqlite3_value_blob(value);
  uint32_t size = (uint32_t)sqlite3_value_bytes(value);
  if (!data && (tag == TEXT_TAG || size > 0)) {
    call_out_of_memory(call);
    return;
  }
  uint8_t head[5] = {tag};
  sha256_put32(head + 1, size);
  sha256_add(sha, head, sizeof head);
  if (data) sha256_add(sha, data, size);
}

void encode_value(Call *call, Sha256 *sha, sqlite3_value *value) {
  int type = sqlite3_value_type(value);
  if (type == SQLITE_INTEGER) {
    encode_number(sha, INTEGER_TAG, (uint64_t)sqlite3_value_int64(value));
  } else if (type == SQLITE_FLOAT) {
    double number = sqlite3_value_double(value);
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    encode_number(sha, FLOAT_TAG, bits);
  } else if (type == SQLITE_NULL) {
    sha256_add(sha, &(uint8_t){NULL_TAG}, 1);
  } else {
    encode_bytes(call, sha, type == SQLITE_TEXT ? TEXT_TAG : BLOB_TAG, value);
  }
}

void encode_columns(Call *call, Sha256 *sha, sqlite3_stmt *stmt, int first, int end) {
  for (int i = first; i < end; i++) encode_value(call, sha, sqlite3_column_value(stmt, i));
}

void encode_additions(Call *call, Sha256 *sha, sqlite3_stmt *stmt, int first) {
  sha256_add(sha, "2", 1);
  encode_columns(call, sha, stmt, first, sqlite3_column_count(stmt));
}

Salt salt_new(void) {
  Salt salt;
  sqlite3_randomness(sizeof salt, &salt);
  return salt;
}

bool hash_same(const Hash *a, const Hash *b) {
  return memcmp(a, b, sizeof *a) == 0;
}

bool column_read_blob(Call *call, sqlite3_stmt *stmt, int column, void *to, size_t size) {
  if (!call_ok(call) || sqlite3_column_type(stmt, column) != SQLITE_BLOB) return false;
  if ((size_t)sqlite3_column_bytes(stmt, column) != size) return false;
  const void *data = sqlite3_column_blob(stmt, column);
  if (!data) {
    call_out_of_memory(call);
    return false;
  }
  memcpy(to, data, size);
  return true;
}

bool column_is_hash(Call *call, sqlite3_stmt *stmt, int column, const Hash *hash) {
  Hash stored;
  return column_read_blob(call, stmt, column, &stored, sizeof stored) && hash_same(&stored, hash);
}
