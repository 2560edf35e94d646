/* Eight processes install the extension in one file at once, and then race to write to it. Half of
 * them hardly wait for a lock. A call may fail only as busy, and what the processes were told had
 * succeeded must be exactly what the file holds, under the right names. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "process.h"

enum { WORKERS = 8, PATIENCE_SECONDS = 600, MAX_TEXT = 600 };

static const char *const modes[] = {"DELETE", "WAL"};
static const char *folder;
static long seed, rounds;

typedef struct Worker {
  int number;
  sqlite3 *db;
  long deposits, turns, moves, busy;
} Worker;

/* Returns false if the script was busy. A lone call must then have left no transaction. */
static bool attempt(Worker *worker, const char *format, ...) {
  char sql[MAX_TEXT];
  va_list args;
  va_start(args, format);
  sqlite3_vsnprintf(sizeof sql, sql, format, args);
  va_end(args);
  int rc = sqlite3_exec(worker->db, sql, NULL, NULL, NULL);
  if (rc != SQLITE_OK && rc != SQLITE_BUSY) die("%s, in: %s", sqlite3_errmsg(worker->db), sql);
  if (!sqlite3_get_autocommit(worker->db)) {
    if (strncmp(sql, "BEGIN", strlen("BEGIN")) != 0) die("a transaction is left open by: %s", sql);
    host_exec(worker->db, "ROLLBACK");
  }
  if (rc == SQLITE_BUSY) sqlite3_sleep(1);
  worker->busy += rc == SQLITE_BUSY;
  return rc == SQLITE_OK;
}

/* Each process makes the set-up calls, as an app does at every start. */
static void start(Worker *worker) {
  int me = worker->number;
  while (!attempt(worker, "PRAGMA synchronous = OFF; SELECT behalf_track('accounts')")) continue;
  while (!attempt(worker, "SELECT behalf_keep('cards', 'status', 'title')")) continue;
  while (!attempt(worker, "SELECT behalf_actor('w%d', 'human')", me)) continue;
  while (!attempt(worker, "SELECT behalf_session('w%d', '{\"cause\":\"w%d\"}')", me, me)) continue;
  while (!attempt(worker, "SELECT behalf_as('w%d')", me)) continue;
}

static void act(Worker *worker, uint64_t choice, long round) {
  int me = worker->number;
  switch (choice % 6) {
    case 0:
      worker->deposits +=
          attempt(worker, "UPDATE accounts SET total = total + 1, last = 'w%d'", me);
      break;
    case 1:
      worker->deposits += attempt(worker,
                                  "BEGIN; SELECT behalf_in('w%d');"
                                  "REPLACE INTO accounts SELECT id, total + 1, 'w%d' FROM accounts;"
                                  "COMMIT",
                                  me, me);
      break;
    case 2:
      worker->turns += attempt(worker,
                               "BEGIN; SELECT behalf_turn('w%d', '{\"id\":\"%d-%ld\"}');"
                               "SELECT behalf_message('w%d', 'user', 'Hi'), behalf_request('w%d');"
                               "SELECT behalf_settle('%d-%ld'); COMMIT",
                               me, me, round, me, me, me, round);
      break;
    case 3:
      worker->moves += attempt(worker, "SELECT behalf_move('cards', 1, 'w%d %ld')", me, round);
      break;
    case 4:
      attempt(worker, "SELECT behalf_seal()");
      break;
    default:
      attempt(worker, "UPDATE cards SET title = %ld, status = 'stale'", round);
  }
}

static _Noreturn void work(Worker *worker, const char *path) {
  uint64_t random = (uint64_t)seed << 32 | (uint64_t)worker->number << 24;
  worker->db = host_open(path);
  sqlite3_busy_timeout(worker->db, worker->number % 2 ? 3 : 60000);
  start(worker);
  for (long round = 0; round < rounds; round++) act(worker, random_next(&random), round);

  /* While the others still write, a check must see one state of the file. */
  sqlite3_busy_timeout(worker->db, 60000);
  const char *problem = host_problem(worker->db);
  if (problem) die("during the race, %s", problem);
  host_close(worker->db);
  exit(EXIT_SUCCESS);
}

static bool holds(sqlite3 *db, long expected, const char *format, int worker) {
  char sql[MAX_TEXT];
  sqlite3_snprintf(sizeof sql, sql, format, worker, worker);
  sqlite3_int64 found = host_number(db, sql);
  if (found != expected) printf("FAILED with %lld, not %ld: %s\n", found, expected, sql);
  return found == expected;
}

static bool is_as_told(sqlite3 *db, const Worker *workers) {
  bool right = true;
  long deposits = 0;
  for (const Worker *worker = workers; worker < workers + WORKERS; worker++) {
    deposits += worker->deposits;
    right &=
        holds(db, worker->deposits,
              "SELECT count(*) FROM behalf_cells WHERE column_name = 'total' AND cause = 'w%d'",
              worker->number);
    right &= holds(db, worker->turns,
                   "SELECT count(*) FROM behalf_messages WHERE session = 'w%d' AND sender = 'w%d'",
                   worker->number);
    right &= holds(db, worker->moves,
                   "SELECT count(*) FROM behalf_transitions "
                   "WHERE actor = 'w%d' AND to_status GLOB 'w%d *'",
                   worker->number);
  }
  right &= holds(db, deposits, "SELECT total FROM accounts", 0);
  right &= holds(db, 0,
                 "SELECT count(*) FROM behalf_cells "
                 "WHERE column_name = 'last' AND new_value IS NOT cause",
                 0);
  right &= holds(db, 0, "SELECT count(*) FROM behalf_transitions WHERE to_status = 'stale'", 0);
  const char *problem = host_problem(db);
  if (problem) printf("FAILED with %s\n", problem);
  return right && !problem;
}

static bool test(int number) {
  char path[MAX_TEXT], sql[MAX_TEXT];
  sqlite3_snprintf(sizeof path, path, "%s/%d.db", folder, number);
  sqlite3_snprintf(sizeof sql, sql,
                   "PRAGMA journal_mode = %s;"
                   "CREATE TABLE accounts (id INTEGER PRIMARY KEY, total INTEGER, last TEXT);"
                   "CREATE TABLE cards (id INTEGER PRIMARY KEY, title, status);"
                   "INSERT INTO accounts VALUES (1, 0, NULL); INSERT INTO cards VALUES (1, '', '')",
                   modes[number]);
  sqlite3 *db = host_open_plain(path);
  host_exec(db, sql);
  host_close(db);

  Worker *workers = process_share(WORKERS * sizeof *workers);
  for (int i = 0; i < WORKERS; i++) {
    workers[i].number = i;
    if (process_fork(PATIENCE_SECONDS) == 0) work(&workers[i], path);
  }
  bool right = true;
  long busy = 0;
  for (int i = 0; i < WORKERS; i++) right &= process_wait(-1) == 0;
  for (int i = 0; i < WORKERS; i++) busy += workers[i].busy;
  printf("%d processes made %ld attempts each in %s mode, and were busy %ld times\n", WORKERS,
         rounds, modes[number], busy);

  db = host_open(path);
  right &= is_as_told(db, workers);
  host_close(db);
  return right;
}

int main(void) {
  seed = setting_number("SEED", 1);
  rounds = setting_number("ROUNDS", 1000);
  folder = process_scratch_folder();
  return process_summary(COUNT(modes), process_run_tests(COUNT(modes), test));
}
