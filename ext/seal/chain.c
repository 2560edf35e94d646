#include "seal/hashes.h"

#include <stdlib.h>

void chain_start(Sha256 *sha, const char *previous) {
  sha256_add(sha, "C", 1);
  sha256_add(sha, previous, strlen(previous) + 1);
}

void chain_add_item(Call *call, Sha256 *sha, sqlite3_stmt *item) {
  encode_columns(call, sha, item, ITEM_KIND, ITEM_HASH + 1);
}

Digest chain_finish(Call *call, Sha256 *sha, sqlite3_stmt *seal) {
  encode_columns(call, sha, seal, SEAL_ID, SEAL_DIGEST);
  Hash hash = sha256_finish(sha);
  Digest digest = {0};
  sqlite3_snprintf(sizeof digest.text, digest.text, "%lld-", sqlite3_column_int64(seal, SEAL_ID));
  sha256_hex(&hash, digest.text + strlen(digest.text));
  return digest;
}

sqlite3_int64 digest_number(Call *call, const char *text) {
  enum { MAX_DIGITS = 18, HEX_LENGTH = 2 * SHA256_SIZE };
  size_t digits = strspn(text, "0123456789");
  if (digits > 0 && digits <= MAX_DIGITS && text[0] != '0' && text[digits] == '-') {
    const char *hex = text + digits + 1;
    if (strspn(hex, "0123456789abcdef") == HEX_LENGTH && !hex[HEX_LENGTH])
      return strtoll(text, NULL, 10);
  }
  call_error(call, "\"%!.100s\" is not a digest; give all that behalf_seal() returned", text);
  return 0;
}
