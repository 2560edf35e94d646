#include "seal/hashes.h"

/* A proof is these nodes, each before its halves. */
enum { SEED_NODE = 'S', HASH_NODE = 'H', SPLIT_NODE = 'N', ENTRY_NODE = 'E' };

enum {
  ENTRY_NODE_SIZE = 1 + 2 * 4 + ENTRY_CELLS * SHA256_SIZE,
  PROOF_SIZE = STRETCH_LENGTH * (1 + ENTRY_NODE_SIZE), /* at most */
  WHOLE_ENTRY = -1,                                    /* in behalf_erasing.cells */
};

typedef enum Job { SEAL, VERIFY, REDACT } Job;

typedef enum State { WHOLE, GONE, PARTIAL } State;

typedef struct Subtree {
  State state;
  Hash hash;
} Subtree;

struct StretchHasher {
  Call *call;
  Sha256 sha;
  sqlite3_int64 horizon;
  sqlite3_stmt *entries, *scopes;

  Job job;
  bool faulty;
  bool has_entry, has_scope; /* the two statements stand on rows that are yet to be used */
  Hash scope;                /* of the last one used */
  const uint8_t *unread;     /* of the stored proof */
  size_t unread_size;
  size_t written;
  uint8_t proof[PROOF_SIZE];
};

StretchHasher *stretch_hasher_new(Call *call) {
  StretchHasher *s = call_alloc(call, sizeof *s);
  if (!s) return NULL;
  s->call = call;
  s->sha = sha256_new();
  s->horizon = query_int(call, SQL(read_horizon), "");
  s->entries = query(call, SQL(sealed_entries), "");
  s->scopes = query(call, SQL(sealed_scopes), "");
  return call_ok(call) ? s : NULL;
}

static void take_bytes(StretchHasher *s, void *to, size_t size) {
  s->faulty |= size > s->unread_size;
  if (s->faulty) {
    memset(to, 0, size);
    return;
  }
  memcpy(to, s->unread, size);
  s->unread += size, s->unread_size -= size;
}

static uint32_t take_cells(StretchHasher *s) {
  uint8_t bytes[4];
  take_bytes(s, bytes, sizeof bytes);
  s->faulty |= bytes[0] || bytes[1] >> (ENTRY_CELLS - 16);
  return (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static void take_opening(StretchHasher *s, Opening *opening) {
  opening->salted = take_cells(s);
  opening->committed = take_cells(s);
  s->faulty |= (opening->salted & opening->committed) != 0;
  for (int cell = 0; cell < ENTRY_CELLS; cell++) {
    if (opening->salted >> cell & 1) take_bytes(s, &opening->salts[cell], sizeof(Salt));
    if (opening->committed >> cell & 1) take_bytes(s, &opening->commitments[cell], sizeof(Hash));
  }
}

static void put_bytes(StretchHasher *s, const void *data, size_t size) {
  memcpy(s->proof + s->written, data, size);
  s->written += size;
}

static void put_opening(StretchHasher *s, const Opening *opening) {
  uint8_t head[9] = {ENTRY_NODE};
  sha256_put32(head + 1, opening->salted);
  sha256_put32(head + 5, opening->committed);
  put_bytes(s, head, sizeof head);
  for (int cell = 0; cell < ENTRY_CELLS; cell++) {
    if (opening->salted >> cell & 1) put_bytes(s, &opening->salts[cell], sizeof(Salt));
    if (opening->committed >> cell & 1) put_bytes(s, &opening->commitments[cell], sizeof(Hash));
  }
}

static bool has_entry_up_to(const StretchHasher *s, sqlite3_int64 seq) {
  return s->has_entry && sqlite3_column_int64(s->entries, ENTRY_SEQ) <= seq;
}

/* A scope with no tool call hashes as it did in format 1. */
static const Hash *scope_at(StretchHasher *s, sqlite3_int64 seq) {
  enum { TOOL_CALL = 7 };
  while (s->has_scope && sqlite3_column_int64(s->scopes, 0) <= seq) {
    encode_columns(s->call, &s->sha, s->scopes, 1, TOOL_CALL);
    if (sqlite3_column_type(s->scopes, TOOL_CALL) != SQLITE_NULL) {
      encode_additions(s->call, &s->sha, s->scopes, TOOL_CALL);
    }
    s->scope = sha256_finish(&s->sha);
    s->has_scope = query_row(s->call, s->scopes);
  }
  return &s->scope;
}

/* An entry with no `seed` has its opening next in the stored proof. */
static Subtree visit_entry(StretchHasher *s, sqlite3_int64 seq, const Salt *seed) {
  Call *call = s->call;
  Subtree node = {.state = GONE};
  if (!has_entry_up_to(s, seq)) {
    s->faulty |= s->job != SEAL || seq > s->horizon;
    return node;
  }
  Opening opening;
  if (seed) {
    entry_open(call, &s->sha, s->entries, seed, &opening);
  } else {
    take_opening(s, &opening);
    s->faulty = s->faulty || !entry_reopen(call, &s->sha, s->entries, &opening);
    if (s->faulty) return node;
  }
  node.hash = entry_hash(call, &s->sha, s->entries, scope_at(s, seq), &opening);

  sqlite3_int64 erased = s->job == REDACT ? query_int(call, SQL(planned_cells), "i", seq) : 0;
  if (erased != WHOLE_ENTRY) {
    opening.committed |= opening.salted & (uint32_t)erased;
    opening.salted &= ~opening.committed;
    if (s->job != VERIFY && sqlite3_column_int(s->entries, ENTRY_DETACHES)) {
      entry_detach_salts(call, seq, &opening);
    }
    node.state = seed && !opening.committed ? WHOLE : PARTIAL;
    if (node.state == PARTIAL) put_opening(s, &opening);
  }
  s->has_entry = query_row(call, s->entries);
  return node;
}

static Subtree visit(StretchHasher *s, sqlite3_int64 first, sqlite3_int64 last, const Salt *seed);

/* NOLINTNEXTLINE(misc-no-recursion): each level halves a stretch */
static Subtree visit_halves(StretchHasher *s, sqlite3_int64 first, sqlite3_int64 last,
                            const Salt *seed) {
  Salt seeds[2];
  if (seed) salts_derive(&s->sha, seed, 0, seeds);
  sqlite3_int64 middle = first + (last - first) / 2;
  const uint8_t tag = SPLIT_NODE;
  put_bytes(s, &tag, 1);
  Subtree left = visit(s, first, middle, seed ? &seeds[0] : NULL);
  Subtree right = visit(s, middle + 1, last, seed ? &seeds[1] : NULL);
  sha256_add(&s->sha, &tag, 1);
  sha256_add(&s->sha, &left.hash, sizeof(Hash));
  sha256_add(&s->sha, &right.hash, sizeof(Hash));
  bool alike = left.state == right.state && (seed || left.state == GONE);
  return (Subtree){alike ? left.state : PARTIAL, sha256_finish(&s->sha)};
}

/* Hashes the entries from `first` to `last`, and writes their shortest proof. With no `seed` from
 * above, the stored proof says what there is. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static Subtree visit(StretchHasher *s, sqlite3_int64 first, sqlite3_int64 last, const Salt *seed) {
  uint8_t tag = first == last ? ENTRY_NODE : SPLIT_NODE, stored = tag;
  Salt own_seed;
  if (!seed) take_bytes(s, &stored, 1);
  if (stored == SEED_NODE) {
    take_bytes(s, &own_seed, sizeof own_seed);
    seed = &own_seed;
  }

  size_t start = s->written;
  Subtree node = {.state = GONE};
  if (stored == HASH_NODE) {
    take_bytes(s, &node.hash, sizeof node.hash);
    s->faulty |= last > s->horizon || has_entry_up_to(s, last);
  } else if (s->faulty || (stored != tag && !seed)) {
    s->faulty = true;
  } else {
    node = first == last ? visit_entry(s, first, seed) : visit_halves(s, first, last, seed);
  }

  if (node.state == PARTIAL) return node;
  s->written = start;
  bool whole = seed && node.state == WHOLE;
  put_bytes(s, &(uint8_t){whole ? SEED_NODE : HASH_NODE}, 1);
  put_bytes(s, whole ? (const void *)seed : &node.hash, whole ? sizeof *seed : sizeof node.hash);
  return node;
}

static Hash find_root(StretchHasher *s, Job job, sqlite3_int64 first, sqlite3_int64 last,
                      const Salt *seed) {
  s->job = job;
  s->faulty = false;
  s->written = 0;
  s->scope = (Hash){0};
  query_bind(s->call, s->entries, "ii", first, last);
  query_bind(s->call, s->scopes, "ii", first, last);
  s->has_entry = query_row(s->call, s->entries);
  s->has_scope = query_row(s->call, s->scopes);
  Hash root = visit(s, first, last, seed).hash;
  sqlite3_reset(s->entries);
  sqlite3_reset(s->scopes);
  return root;
}

static Text written(const StretchHasher *s) {
  return (Text){(const char *)s->proof, s->written};
}

void stretch_seal(StretchHasher *s, sqlite3_int64 seal, sqlite3_int64 first, sqlite3_int64 last) {
  Call *call = s->call;
  Salt seed = salt_new();
  Hash root = find_root(s, SEAL, first, last, &seed);
  if (s->faulty) {
    call_error(
        call,
        "entries of behalf_log between seq %lld and %lld were removed; restore the file from "
        "a backup",
        first, last);
  }
  query_run(call, SQL(add_stretch), "iiixx", seal, first, last, BYTES_OF(root), written(s));
}

static bool agrees(StretchHasher *s, Job job, sqlite3_stmt *item) {
  sqlite3_int64 first = sqlite3_column_int64(item, ITEM_SUBJECT),
                last = sqlite3_column_int64(item, ITEM_A);
  if (first < 1 || last < first || last - first >= STRETCH_LENGTH) return false;
  s->unread = sqlite3_column_blob(item, ITEM_SALT);
  s->unread_size = (size_t)sqlite3_column_bytes(item, ITEM_SALT);
  if (!s->unread) {
    if (sqlite3_errcode(s->call->db) == SQLITE_NOMEM) call_out_of_memory(s->call);
    return false;
  }
  Hash root = find_root(s, job, first, last, NULL);
  return !s->faulty && s->unread_size == 0 && column_is_hash(s->call, item, ITEM_HASH, &root);
}

bool stretch_verify(StretchHasher *s, sqlite3_stmt *item) {
  return agrees(s, VERIFY, item);
}

bool stretch_redact(StretchHasher *s, sqlite3_stmt *item) {
  if (!agrees(s, REDACT, item)) return false;
  query_run(s->call, SQL(store_proof), "ix", sqlite3_column_int64(item, ITEM_ID), written(s));
  return true;
}
