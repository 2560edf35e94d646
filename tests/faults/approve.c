/* Eight processes write to one file, make proposals, and race to approve the same ones. Triggers of
 * the app copy each cell that is really written to the untracked table `written`. After an approval
 * those cells must be the ones that its approver had read, and no proposal may be applied twice. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "process.h"

enum { WORKERS = 8, ACCOUNTS = 6, OPENING_PROPOSALS = 3, PATIENCE_SECONDS = 600, MAX_TEXT = 1500 };

/* Each row has the `mark` of the write that made or last changed it. */
static const char APP[] =
    "CREATE TABLE accounts (id INTEGER PRIMARY KEY, total INTEGER, mark TEXT);"
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, mark TEXT);"
    "CREATE TABLE parts (id INTEGER PRIMARY KEY, entry INTEGER REFERENCES entries, mark TEXT);"
    "CREATE TABLE written (mark, table_name, row_key, column_name, old_value, new_value);"
    "CREATE INDEX written_mark ON written (mark);"
    "CREATE TRIGGER account_written AFTER UPDATE ON accounts BEGIN INSERT INTO written VALUES"
    "  (NEW.mark, 'accounts', NEW.id, 'total', OLD.total, NEW.total),"
    "  (NEW.mark, 'accounts', NEW.id, 'mark', OLD.mark, NEW.mark); END;"
    "CREATE TRIGGER entry_written AFTER INSERT ON entries BEGIN INSERT INTO written VALUES"
    "  (NEW.mark, 'entries', NEW.id, 'id', NULL, NEW.id),"
    "  (NEW.mark, 'entries', NEW.id, 'mark', NULL, NEW.mark); END;"
    "CREATE TRIGGER part_written AFTER INSERT ON parts BEGIN INSERT INTO written VALUES"
    "  (NEW.mark, 'parts', NEW.id, 'id', NULL, NEW.id),"
    "  (NEW.mark, 'parts', NEW.id, 'entry', NULL, NEW.entry),"
    "  (NEW.mark, 'parts', NEW.id, 'mark', NULL, NEW.mark); END;"
    "INSERT INTO accounts SELECT value, 0, '' FROM json_each('[0, 1, 2, 3, 4, 5, 6]');"
    "SELECT behalf_track('accounts'), behalf_track('entries'), behalf_track('parts');"
    "SELECT behalf_actor('bot', 'agent'), behalf_grant('bot', '*', '{\"approval\":true}');"
    "SELECT behalf_actor('w' || value, 'human') FROM json_each('[0, 1, 2, 3, 4, 5, 6, 7]')";

/* How many cells are in `shown` or in `written` and not once in each, given the approval's result.
 */
static const char DIFFERENCES[] =
    "WITH fresh (name, proposed, given) AS (SELECT json_extract(value, '$.table'),"
    "  json_extract(value, '$.proposed'), json_extract(value, '$.key')"
    "  FROM json_each(%Q, '$.new_keys')) "
    "SELECT count(*) FROM (SELECT 1 FROM ("
    "  SELECT 1 AS side, table_name AS t, ifnull((SELECT given FROM fresh"
    "      WHERE name = table_name AND proposed = row_key), row_key) AS k,"
    "    column_name AS c, old_value AS o, ifnull((SELECT given FROM fresh"
    "      WHERE proposed = new_value AND name = CASE column_name"
    "        WHEN 'id' THEN table_name WHEN 'entry' THEN 'entries' END), new_value) AS n FROM shown"
    "  UNION ALL SELECT -1, table_name, row_key, column_name, old_value, new_value FROM written"
    "  WHERE mark = (SELECT new_value FROM shown WHERE column_name = 'mark'))"
    "GROUP BY t, k, c, o, n HAVING sum(side) <> 0)";

static const char *const modes[] = {"DELETE", "WAL"};
static const char *folder;
static long seed, rounds;

/* What the processes were told. */
static struct Told {
  _Atomic long deposits, proposals, approvals, with_new_keys, stale, decided;
} * told;

/* The first value of the last call(), or its error. */
static char answer[MAX_TEXT];

/* Runs one statement, and returns its result code. It may be busy, or be refused by a constraint.
 */
static int call(sqlite3 *db, const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *sql = sqlite3_vmprintf(format, args);
  va_end(args);
  sqlite3_stmt *stmt = NULL;
  int rc = sqlite3_prepare_v2(db, sql, -1, &stmt, NULL);
  if (stmt && sqlite3_step(stmt) == SQLITE_ROW) {
    sqlite3_snprintf(sizeof answer, answer, "%s", sqlite3_column_text(stmt, 0));
  }
  if (stmt) rc = sqlite3_finalize(stmt);
  if (rc != SQLITE_OK) sqlite3_snprintf(sizeof answer, answer, "%s", sqlite3_errmsg(db));
  if (rc != SQLITE_OK && rc != SQLITE_BUSY && rc != SQLITE_CONSTRAINT)
    die("%s, in: %s", answer, sql);
  if (!sqlite3_get_autocommit(db)) die("a transaction is left open by: %s", sql);
  if (rc == SQLITE_BUSY) sqlite3_sleep(1);
  sqlite3_free(sql);
  return rc;
}

#define insist(...) \
  while (call(__VA_ARGS__) == SQLITE_BUSY) continue

/* A mark has no digits, which an approval could take for a new row's key. */
static const char *mark_of(long number) {
  static char mark[24];
  sqlite3_snprintf(sizeof mark, mark, "%ld", number);
  for (char *digit = mark; *digit; digit++) *digit += 'a' - '0';
  return mark;
}

static void propose(sqlite3 *db, int account, const char *mark) {
  insist(db, "SELECT behalf_as('bot')");
  int rc = call(db,
                "SELECT behalf_run('"
                "UPDATE accounts SET total = total + 1, mark = :mark WHERE id = %d;"
                "INSERT INTO entries (mark) VALUES (:mark);"
                "INSERT INTO parts (entry, mark) VALUES (last_insert_rowid(), :mark)',"
                "'{\"params\":{\"mark\":\"%s\"}}')",
                account, mark);
  if (rc == SQLITE_CONSTRAINT) die("a proposal is refused: %s", answer);
  told->proposals += rc == SQLITE_OK;
  insist(db, "SELECT behalf_end()");
}

/* Reads a proposal, as a person would, and approves it. Returns false if the file was busy. */
static bool approve(sqlite3 *db, long id) {
  insist(db, "DELETE FROM shown");
  insist(db,
         "INSERT INTO shown SELECT table_name, row_key, column_name, old_value, new_value "
         "FROM behalf_proposed_cells WHERE proposal = %ld",
         id);
  int rc = call(db, "SELECT behalf_approve(%ld)", id);
  if (rc == SQLITE_OK) {
    told->approvals++;
    told->with_new_keys += !strstr(answer, "[]");
    char result[MAX_TEXT];
    sqlite3_snprintf(sizeof result, result, "%s", answer);
    insist(db, DIFFERENCES, result);
    if (strcmp(answer, "0") != 0) die("%s cells differ from those shown, after %s", answer, result);
  } else if (strstr(answer, " is stale: ")) {
    told->stale++;
  } else if (strstr(answer, " was approved already")) {
    told->decided++;
  } else if (rc != SQLITE_BUSY) {
    die("an approval is refused: %s", answer);
  }
  return rc != SQLITE_BUSY;
}

static void act(sqlite3 *db, uint64_t *random, const char *mark) {
  int account = (int)(random_next(random) % ACCOUNTS);
  switch (random_next(random) % 7) {
    case 0:
      told->deposits += call(db, "UPDATE accounts SET total = total + 1, mark = %Q WHERE id = %d",
                             mark, account) == SQLITE_OK;
      break;
    case 1:
      call(db, "INSERT INTO entries (mark) VALUES (%Q)", mark);
      break;
    case 2:
    case 3:
      propose(db, account, mark);
      break;
    default:
      approve(db, told->proposals - (long)(random_next(random) % OPENING_PROPOSALS));
  }
}

static sqlite3 *open_app(const char *path) {
  sqlite3 *db = host_open(path);
  sqlite3_busy_timeout(db, 60000);
  host_exec(db, "PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY");
  return db;
}

/* Half of the processes hardly wait for a lock. All begin by approving the same proposals. */
static _Noreturn void work(int me, const char *path) {
  uint64_t random = (uint64_t)seed << 32 | (uint64_t)me << 24;
  sqlite3 *db = open_app(path);
  host_exec(db, "CREATE TEMP TABLE shown (table_name, row_key, column_name, old_value, new_value)");
  insist(db, "SELECT behalf_as('w%d')", me);
  if (me % 2) sqlite3_busy_timeout(db, 3);
  for (long id = 1; id <= OPENING_PROPOSALS; id++) {
    while (!approve(db, id)) continue;
  }
  for (long round = 1; round <= rounds; round++) act(db, &random, mark_of(round * WORKERS + me));
  host_close(db);
  exit(EXIT_SUCCESS);
}

static bool counts(sqlite3 *db, long expected, const char *sql) {
  sqlite3_int64 found = host_number(db, sql);
  if (found != expected) printf("FAILED with %lld, not %ld: %s\n", found, expected, sql);
  return found == expected;
}

static bool is_as_told(sqlite3 *db) {
  bool right = counts(db, told->proposals, "SELECT count(*) FROM behalf_proposals");
  right &=
      counts(db, told->approvals, "SELECT count(*) FROM behalf_proposals WHERE state = 'approved'");
  right &= counts(db, told->approvals + told->deposits, "SELECT sum(total) FROM accounts");
  right &= counts(db, told->approvals, "SELECT count(*) FROM parts JOIN entries USING (mark)");
  right &= counts(db, 3 * told->approvals,
                  "SELECT count(*) FROM behalf_changes AS c JOIN behalf_proposals "
                  "ON seq BETWEEN first_seq AND last_seq "
                  "WHERE c.actor = 'bot' AND approved_by = decided_by");
  right &= counts(db, 0,
                  "SELECT count(*) FROM behalf_proposals AS p WHERE iif(state = 'approved', 7, 0) "
                  "<> (SELECT count(*) FROM written WHERE mark = (SELECT new_value "
                  "FROM behalf_proposed_cells WHERE proposal = p.id AND column_name = 'mark'))");
  const char *problem = host_problem(db);
  if (problem) printf("FAILED with %s\n", problem);
  return right && !problem;
}

static bool test(int number) {
  char path[MAX_TEXT];
  sqlite3_snprintf(sizeof path, path, "%s/%d.db", folder, number);
  told = process_share(sizeof *told);
  sqlite3 *db = open_app(path);
  call(db, "PRAGMA journal_mode = %s", modes[number]);
  host_exec(db, APP);
  /* Whatever the timing, the first makes the second stale, and takes the keys of the third. Only
   * the third writes the last account. */
  for (int i = 0; i < OPENING_PROPOSALS; i++) propose(db, i < 2 ? 0 : ACCOUNTS, mark_of(i));
  host_close(db);

  for (int i = 0; i < WORKERS; i++) {
    if (process_fork(PATIENCE_SECONDS) == 0) work(i, path);
  }
  bool right = true;
  for (int i = 0; i < WORKERS; i++) right &= process_wait(-1) == 0;
  printf(
      "Of %ld proposals in %s mode, %ld were approved, %ld of them with new keys; approvals were "
      "refused %ld times as stale, and %ld times as repeats\n",
      told->proposals, modes[number], told->approvals, told->with_new_keys, told->stale,
      told->decided);
  right &= told->with_new_keys > 0 && told->stale > 0 && told->decided > 0;

  db = open_app(path);
  right &= is_as_told(db);
  host_close(db);
  return right;
}

int main(void) {
  seed = setting_number("SEED", 1);
  rounds = setting_number("ROUNDS", 1000);
  folder = process_scratch_folder();
  return process_summary(COUNT(modes), process_run_tests(COUNT(modes), test));
}
