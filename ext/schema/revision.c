#include "schema/upgrade.h"

#include "schema/wordings.h"

/* Format 1 stores no revision, and has the first. */
static sqlite3_int64 revision_of_file(Call *call) {
  if (!query_int(call, SQL(has_table), "t", "behalf_meta")) return REVISION;
  return query_int(call, SQL(read_revision), "");
}

static bool has_wording(const char *sql, const char *digest) {
  Sha256 sha = sha256_new();
  for (; *sql; sql++) {
    if (!strchr(" \t\r\n", *sql)) sha256_add(&sha, sql, 1);
  }
  Hash hash = sha256_finish(&sha);
  char found[2 * SHA256_SIZE + 1];
  sha256_hex(&hash, found);
  return strncmp(found, digest, strlen(digest)) == 0;
}

/* The digest that the object had in that revision, or NULL if there was no such object. */
static const char *listed_digest(sqlite3_int64 revision, const char *name) {
  for (size_t i = 0; i < COUNT(wordings); i++) {
    if (wordings[i].revision == revision && sqlite3_strglob(wordings[i].names, name) == 0) {
      return wordings[i].digest;
    }
  }
  return NULL;
}

bool revision_rewords(Call *call, const char *name, const char *stored) {
  const char *digest = listed_digest(revision_of_file(call), name);
  return digest && has_wording(stored, digest);
}

bool revision_was_worded_otherwise(const char *name, const char *sql) {
  for (sqlite3_int64 revision = 1; revision < REVISION; revision++) {
    const char *digest = listed_digest(revision, name);
    if (digest && !has_wording(sql, digest)) return true;
  }
  return false;
}

bool revision_adds(Call *call, const char *name) {
  sqlite3_int64 revision = revision_of_file(call);
  return revision < REVISION && !listed_digest(revision, name) &&
         query_int(call, SQL(read_format), "") < FORMAT;
}

bool revision_retires(Call *call, const char *name) {
  return listed_digest(revision_of_file(call), name) != NULL;
}

void revision_store(Call *call) {
  query_run(call, SQL(write_meta), "tb", "revision", REVISION);
}
