#include "query/check.h"

#include "seal/hashes.h"
#include "seal/seal.h"

static const char RESTORE_BACKUP[] = "restore the file from a backup";

KeptDigest *kept_digests_read(Call *call, sqlite3_value *digests) {
  if (!digests) return NULL;
  const char *text = required_text(call, digests, "the digest");
  Names names = options_list(call, text, "the digest");
  if (!names.first) digest_number(call, text);
  KeptDigest *first = NULL, **link = &first;
  for (const Name *name = names.first; name; name = name->next) {
    *link = call_alloc(call, sizeof **link);
    if (!*link) break;
    **link = (KeptDigest){.digest = name->text, .seal = digest_number(call, name->text)};
    link = &(*link)->next;
  }
  return first;
}

static void report_limited(Check *check, const char *object, const char *problem) {
  if (++check->bad_rows <= MAX_ROWS_NAMED) report(check, object, problem, RESTORE_BACKUP);
}

static void check_item(Check *check, Sha256 *sha, StretchHasher *hasher, sqlite3_stmt *item) {
  Call *call = check->call;
  Cleanup *mark = call->cleanups;
  sqlite3_int64 seal = sqlite3_column_int64(item, ITEM_SEAL);
  const char *fault = item_fault(call, sha, item), *kind = query_column(call, item, ITEM_KIND);
  if (fault) {
    report_limited(check, item_table(call, item),
                   call_printf(call, "%s %s after seal %lld", item_name(call, item), fault, seal));
  } else if (kind && strcmp(kind, "changes") == 0 && !stretch_verify(hasher, item)) {
    report_limited(
        check, "behalf_log",
        call_printf(call, "the changes from seq %lld to %lld were altered after seal %lld",
                    sqlite3_column_int64(item, ITEM_SUBJECT), sqlite3_column_int64(item, ITEM_A),
                    seal));
  }
  call_unwind(call, mark);
}

/* Whether a seal goes on from the one before, whose numbers `marks` has and is given. The checks in
 * SQL rely on that, and anyone can add a seal. */
static bool follows(sqlite3_stmt *seal, sqlite3_int64 marks[SEAL_DIGEST]) {
  bool sound = sqlite3_column_int64(seal, SEAL_ID) > 0 &&
               sqlite3_column_int64(seal, SEAL_ID) - 1 == marks[SEAL_ID];
  for (int i = SEAL_ID; i < SEAL_DIGEST; i++) {
    if (i == SEAL_TIME) continue;
    sound &=
        sqlite3_column_type(seal, i) == SQLITE_INTEGER && sqlite3_column_int64(seal, i) >= marks[i];
    marks[i] = sqlite3_column_int64(seal, i);
  }
  return sound;
}

/* Each seal is chained to the stored digest before it, so that one fault is reported once. */
static void check_chain(Check *check, KeptDigest *all_kept) {
  Call *call = check->call;
  Sha256 chain = sha256_new(), sha = chain;
  StretchHasher *hasher = stretch_hasher_new(call);
  sqlite3_stmt *seals = query(call, SQL(all_seals), ""), *items = query(call, SQL(all_items), "");
  Digest previous = {0};
  sqlite3_int64 marks[SEAL_DIGEST] = {0};
  bool has_item = query_row(call, items);
  while (query_row(call, seals)) {
    Cleanup *mark = call->cleanups;
    sqlite3_int64 id = sqlite3_column_int64(seals, SEAL_ID);
    bool sound = follows(seals, marks);
    chain_start(&chain, previous.text);
    for (; has_item && sqlite3_column_int64(items, ITEM_SEAL) <= id;
         has_item = query_row(call, items)) {
      sound &= sqlite3_column_type(items, ITEM_SEAL) == SQLITE_INTEGER &&
               sqlite3_column_int64(items, ITEM_SEAL) == id;
      chain_add_item(call, &chain, items);
      check_item(check, &sha, hasher, items);
    }
    Digest found = chain_finish(call, &chain, seals);
    sqlite3_snprintf(sizeof previous.text, previous.text, "%s",
                     query_column(call, seals, SEAL_DIGEST));
    if (!sound || strcmp(found.text, previous.text) != 0) {
      report_limited(
          check, "behalf_seals",
          call_printf(
              call,
              "seal %lld, which ends at seq %lld, was altered, or a seal before it was removed", id,
              sqlite3_column_int64(seals, SEAL_LAST_SEQ)));
    }
    for (KeptDigest *kept = all_kept; kept; kept = kept->next) {
      kept->numbered |= kept->seal == id;
      kept->matched |= strcmp(kept->digest, previous.text) == 0;
    }
    call_unwind(call, mark);
  }
  if (has_item) {
    report_limited(
        check, "behalf_seals",
        call_printf(call, "seal %lld was removed", sqlite3_column_int64(items, ITEM_SEAL)));
  }
}

void check_seals(Check *check, KeptDigest *all_kept) {
  enum { OBJECT, PROBLEM };
  Call *call = check->call;
  Cleanup *mark = call->cleanups;
  check->bad_rows = 0;
  if (!remainder_is_intact(call)) {
    report_limited(check, "behalf_log", "what the last prune left was altered");
  }
  if (pieces_have(call, PIECE(seals))) check_chain(check, all_kept);
  sqlite3_stmt *found =
      query_int(call, SQL(has_seal), "") ? query(call, SQL(seal_problems), "") : NULL;
  while (found && query_row(call, found)) {
    Cleanup *row_mark = call->cleanups;
    const char *object = query_column(call, found, OBJECT);
    report_limited(check, object, query_column(call, found, PROBLEM));
    call_unwind(call, row_mark);
  }
  if (check->bad_rows > MAX_ROWS_NAMED) {
    report(
        check, "behalf_seals",
        call_printf(call, "%lld more sealed things were altered", check->bad_rows - MAX_ROWS_NAMED),
        RESTORE_BACKUP);
  }
  call_unwind(call, mark);
}

void check_kept_digests(Check *check, const KeptDigest *all_kept) {
  for (const KeptDigest *kept = all_kept; kept; kept = kept->next) {
    if (kept->matched) continue;
    sqlite3_int64 good = 0;
    for (const KeptDigest *other = all_kept; other; other = other->next) {
      if (other->matched && other->seal < kept->seal && other->seal > good) good = other->seal;
    }
    const char *problem =
        kept->numbered
            ? call_printf(check->call,
                          "seal %lld has another digest: history was rewritten and sealed again, "
                          "in seals %lld to %lld",
                          kept->seal, good + 1, kept->seal)
            : call_printf(check->call, "there is no seal %lld: history was cut short", kept->seal);
    report(check, "behalf_seals", problem,
           "check that the digest is this file's; if so, restore the file from a backup");
  }
}
