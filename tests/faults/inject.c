/* Makes each case fail at each point: an allocation, an I/O call, a growing file, a step of
 * SQLite's machine. The call must be whole or absent, say which, leak nothing and leave a sound
 * file.
 *
 * A call runs once. At each point the process forks: the child suffers the fault and judges the
 * outcome, and the parent goes on unharmed to the next point. docs/testing.md has the settings. */

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): a feature macro */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"
#include "disk.h"
#include "heap.h"
#include "process.h"
#include "site.h"

static const char PATH[] = "world.db";

enum { PATIENCE_SECONDS = 120, MAX_REPORTS = 8, MAX_DESCRIPTORS = 16, RETRY_ONE_IN = 16 };

typedef enum Source { ALLOCATION, IO_CALL, GROWTH, STEP, SOURCES } Source;

typedef struct Fault {
  const char *name;
  Source source;
  bool lasts; /* until the call returns */
  int code;
} Fault;

static const Fault faults[] = {
    {"one failed allocation", ALLOCATION, false, SQLITE_NOMEM},
    {"no more memory", ALLOCATION, true, SQLITE_NOMEM},
    {"one I/O error", IO_CALL, false, SQLITE_IOERR},
    {"no more I/O", IO_CALL, true, SQLITE_IOERR},
    {"a full disk", GROWTH, true, SQLITE_FULL},
    {"an interrupt", STEP, false, SQLITE_INTERRUPT},
};

typedef struct Context {
  const char *name;
  const char *before, *after; /* the case's setup */
  bool fails_allocations;
} Context;

/* The small cache makes a call read and write all through, and not only as it commits. */
#define SCOPED "PRAGMA cache_size = 10; PRAGMA secure_delete = OFF; SELECT behalf_as('ana');"
#define BEGUN "SAVEPOINT host; INSERT INTO audit VALUES ('the host''s own')"
static const Context contexts[] = {
    {"alone", SCOPED, "", true},
    {"in a transaction", SCOPED, BEGUN, true},
    {"alone in WAL mode", "PRAGMA journal_mode = WAL;" SCOPED, "", false},
    {"in a transaction in WAL mode", "PRAGMA journal_mode = WAL;" SCOPED, BEGUN, false},
};

/* What a connection leaves. Equal bytes spare the reading of the contents. */
typedef struct State {
  uint64_t scope, bytes, contents;
} State;

/* What forks found without any fault. */
typedef struct Expected {
  State absent, whole, rolled_back;
  uint64_t rows;
  long points[SOURCES];
} Expected;

static struct {
  long seed, sample; /* about how many points of each fault a case tries; 0 is all */
  long context;      /* the only one, from 1; or else 0, and a sample takes one for each case */
  bool by_site;
  long idle_blocks;
  _Atomic long *injected; /* by fault */
} run;

static struct {
  const Case *subject;
  const Context *context;
  Expected *expected;
  sqlite3 *db;
  bool in_transaction;
  bool loads; /* the call loads the extension, so there is no scope before it */
  uint64_t settings;
  uint64_t random;
  int failures;

  enum { IDLE, COUNTING, FORKING, STRUCK } phase;
  long points[SOURCES];
  bool committing;

  /* In a child that has a fault. */
  const Fault *fault;
  long point;
  Site site;
} trial;

static void describe(const Fault *fault, long point, const Site *site, const char *problem) {
  printf("FAILED %s, %s, with %s at point %ld: %s\n  addr2line -fpe %s.so", trial.subject->name,
         trial.context->name, fault->name, point, problem, host_library());
  for (int i = 0; i < site->depth; i++) printf(" %#lx", (unsigned long)site->offsets[i]);
  printf("\n");
}

/* Returns true in the child. */
static bool fork_for(const Fault *fault, long point) {
  /* A child that reads a transcript moves the parent's place in it. */
  off_t places[MAX_DESCRIPTORS];
  for (int fd = STDERR_FILENO + 1; fd < MAX_DESCRIPTORS; fd++) places[fd] = lseek(fd, 0, SEEK_CUR);
  pid_t child = process_fork(PATIENCE_SECONDS);
  if (child == 0) {
    trial.phase = STRUCK;
    trial.fault = fault;
    trial.point = point;
    trial.site = site_here();
    return true;
  }
  int status = process_wait(child);
  for (int fd = STDERR_FILENO + 1; fd < MAX_DESCRIPTORS; fd++) {
    if (places[fd] >= 0) lseek(fd, places[fd], SEEK_SET);
  }
  run.injected[fault - faults]++;
  trial.failures += status != 0;
  if (WIFSIGNALED(status)) {
    Site site = site_here();
    describe(fault, point, &site, strsignal(WTERMSIG(status)));
  }
  return false;
}

static bool is_chosen(Source source) {
  if (trial.failures >= MAX_REPORTS) return false;
  if (source == ALLOCATION && !trial.context->fails_allocations) return false;
  if (run.by_site) {
    Site site = site_here();
    return site_is_new(&site, (uint64_t)(trial.context - contexts) * SOURCES + source);
  }
  uint64_t points = (uint64_t)trial.expected->points[source] + 1;
  return run.sample == 0 || random_next(&trial.random) % points < (uint64_t)run.sample;
}

static bool strikes(Source source) {
  if (trial.phase == IDLE) return false;
  if (trial.phase == STRUCK) return trial.fault->lasts && trial.fault->source == source;
  long point = ++trial.points[source];
  if (trial.phase == COUNTING || !is_chosen(source)) return false;
  for (const Fault *fault = faults; fault < faults + COUNT(faults); fault++) {
    if (fault->source == source && fork_for(fault, point)) return true;
  }
  return false;
}

static bool allocation_fails(void) {
  return strikes(ALLOCATION);
}

static bool io_fails(void) {
  return strikes(IO_CALL);
}

static bool disk_is_full(void) {
  return strikes(GROWTH);
}

static int on_step(void *db) {
  if (strikes(STEP)) sqlite3_interrupt(db);
  return 0;
}

static int on_commit(void *unused) {
  (void)unused;
  trial.committing = true;
  return 0;
}

static int on_statement(unsigned event, void *unused, void *stmt, void *sql) {
  (void)event, (void)unused, (void)sql;
  const char *text = sqlite3_sql(stmt);
  trial.committing |= trial.phase != STRUCK && text && strcmp(text, "RELEASE behalf") == 0;
  return 0;
}

static int make_call(int phase, uint64_t *rows) {
  sqlite3_randomness(0, NULL);
  sqlite3_progress_handler(trial.db, 1, on_step, trial.db);
  sqlite3_commit_hook(trial.db, on_commit, NULL);
  sqlite3_trace_v2(trial.db, SQLITE_TRACE_STMT, on_statement, NULL);
  trial.phase = phase;
  int rc = host_run(trial.db, trial.subject->call, rows);
  trial.phase = IDLE;
  sqlite3_progress_handler(trial.db, 0, NULL, NULL);
  return rc;
}

/* Those that some calls change for a while. */
static uint64_t settings(void) {
  static const char *const pragmas[] = {"PRAGMA foreign_keys", "PRAGMA defer_foreign_keys",
                                        "PRAGMA query_only", "PRAGMA secure_delete"};
  uint64_t hash = 0;
  for (int i = 0; i < COUNT(pragmas); i++) host_run(trial.db, pragmas[i], &hash);
  return hash;
}

/* Commits what is open, and closes the connection. */
static State finish(void) {
  State state = {0};
  if (!trial.loads) host_run(trial.db, "SELECT printf()", &state.scope);
  if (!sqlite3_get_autocommit(trial.db)) host_exec(trial.db, "COMMIT");
  host_close(trial.db);
  state.bytes = disk_hash();
  return state;
}

static State with_contents(State state, bool must_be_sound) {
  sqlite3 *db = host_open(PATH);
  state.contents = host_contents(db);
  const char *problem = must_be_sound ? host_problem(db) : NULL;
  if (problem) die("%s, %s: %s", trial.subject->name, trial.context->name, problem);
  host_close(db);
  return state;
}

/* Plays back a journal that was left, which needs no schema. Returns the disk's hash. */
static uint64_t recover(void) {
  sqlite3 *db = host_open_plain(PATH);
  host_exec(db, "PRAGMA schema_version");
  host_close(db);
  return disk_hash();
}

/* A state that equals an expected one is as sound as that. */
static bool matches(State *state, const State *expected) {
  if (state->scope != expected->scope) return false;
  if (state->bytes == expected->bytes) return true;
  if (!state->contents) state->bytes = recover();
  if (state->bytes == expected->bytes) return true;
  if (!state->contents) *state = with_contents(*state, false);
  return state->contents == expected->contents;
}

static void expect_absent(void) {
  trial.expected->absent = with_contents(finish(), false);
}

static void expect_rolled_back(void) {
  host_exec(trial.db, "ROLLBACK");
  trial.expected->rolled_back = with_contents(finish(), false);
}

static void expect_whole(void) {
  if (make_call(COUNTING, &trial.expected->rows) != SQLITE_OK) {
    die("%s, %s: %s", trial.subject->name, trial.context->name, sqlite3_errmsg(trial.db));
  }
  memcpy(trial.expected->points, trial.points, sizeof trial.points);
  trial.expected->whole = with_contents(finish(), true);
}

static bool in_child(void (*work)(void)) {
  pid_t child = process_fork(PATIENCE_SECONDS);
  if (child == 0) {
    work();
    exit(EXIT_SUCCESS);
  }
  return process_wait(child) == 0;
}

/* The connection must be none the worse for a call that failed. A load is not repeated in SQL,
 * because SQLite lets no statement replace the functions that the failed load had registered. */
static const char *judge_retry(void) {
  uint64_t rows = 0;
  int rc = trial.loads ? sqlite3_load_extension(trial.db, host_library(), NULL, NULL)
                       : host_run(trial.db, trial.subject->call, &rows);
  if (rc != SQLITE_OK) return "it fails again";
  const char *problem = host_problem(trial.db);
  finish();
  return problem;
}

/* In places SQLite passes on only the words, or not even those. Its json_valid() also takes a lack
 * of memory for bad JSON. */
static bool tells_of_fault(int rc, const char *error) {
  if (strstr(error, "vtable constructor failed")) return true;
  if (trial.fault->source == ALLOCATION && (trial.loads || strstr(error, "JSON"))) return true;
  return (rc & 0xff) == trial.fault->code || strstr(error, sqlite3_errstr(trial.fault->code));
}

/* Returns what is wrong, or NULL. */
static const char *judge(int rc, uint64_t rows, const char *error) {
  bool from_us = strncmp(error, "behalf", strlen("behalf")) == 0;
  const Expected *expected = trial.expected;
  bool in_transaction = !sqlite3_get_autocommit(trial.db);
  if (in_transaction && !trial.in_transaction) return "a transaction is left open";
  bool rolled_back = trial.in_transaction && !in_transaction;
  if (rc == SQLITE_OK && rolled_back) return "it succeeds, but the transaction is gone";
  if (rc == SQLITE_OK && rows != expected->rows) return "it gives another result";
  if (rc != SQLITE_OK && !tells_of_fault(rc, error)) return "the error is not the fault's";
  /* With no memory, no PRAGMA can put a setting back. */
  if (trial.fault->source != ALLOCATION && settings() != trial.settings) return "a setting changed";

  /* An error can also come as the work is committed, or in the host's statement after the call. */
  bool may_be_whole = trial.committing || (rc == SQLITE_INTERRUPT && !from_us);
  if (rc != SQLITE_OK && !may_be_whole && random_next(&trial.random) % RETRY_ONE_IN == 0) {
    return judge_retry();
  }
  State state = finish();
  if (rc == SQLITE_OK) return matches(&state, &expected->whole) ? NULL : "it is not whole";
  if (matches(&state, rolled_back ? &expected->rolled_back : &expected->absent)) return NULL;
  if (!matches(&state, &expected->whole)) return "it is half done";
  return may_be_whole ? NULL : "it fails, but is done";
}

static _Noreturn void conclude(int rc, uint64_t rows) {
  char error[300], report[900];
  sqlite3_snprintf(sizeof error, error, "%s", rc ? sqlite3_errmsg(trial.db) : "no error");
  trial.random += (uint64_t)trial.point;
  const char *problem = judge(rc, rows, error);
  if (!problem && heap_blocks() != run.idle_blocks) problem = "memory leaks";
  if (!problem) exit(EXIT_SUCCESS);
  sqlite3_snprintf(sizeof report, report, "%s (%d, %s)", problem, rc, error);
  describe(trial.fault, trial.point, &trial.site, report);
  exit(EXIT_FAILURE);
}

static bool test(int number) {
  trial.random = (uint64_t)run.seed << 32 | (uint64_t)number << 20;
  trial.subject = &cases[number % case_count];
  long context = run.context  ? run.context - 1
                 : run.sample ? (run.seed + number) % COUNT(contexts)
                              : number / case_count;
  trial.context = &contexts[context];
  trial.expected = process_share(sizeof(Expected));

  trial.loads = strstr(trial.subject->call, "load_extension");
  trial.db = trial.loads ? host_open_plain(PATH) : host_open(PATH);
  if (!trial.loads) host_exec(trial.db, trial.context->before);
  host_exec(trial.db, trial.subject->setup);
  host_exec(trial.db, trial.context->after);
  trial.settings = settings();
  trial.in_transaction = !sqlite3_get_autocommit(trial.db);
  if (!in_child(expect_absent) || !in_child(expect_whole) ||
      (trial.in_transaction && !in_child(expect_rolled_back))) {
    return false;
  }

  uint64_t rows = 0;
  int rc = make_call(FORKING, &rows);
  if (trial.fault) conclude(rc, rows);
  if (rc != SQLITE_OK) die("%s: %s", trial.subject->name, sqlite3_errmsg(trial.db));
  finish();
  return trial.failures == 0;
}

int main(void) {
  const char *points = setting("POINTS", "sites");
  run.by_site = strcmp(points, "sites") == 0;
  run.sample = strtol(points, NULL, 10);
  run.context = labs(setting_number("CONTEXT", 0)) % (COUNT(contexts) + 1);
  run.seed = setting_number("SEED", 1);
  run.injected = process_share(COUNT(faults) * sizeof *run.injected);
  cases_read(setting("CASES", ""));
  heap_install(allocation_fails);
  disk_install(io_fails, disk_is_full);
  host_build_world(PATH);
  site_start((int)setting_number("DEPTH", SITE_DEPTH));
  run.idle_blocks = heap_blocks();

  int count = case_count * (run.sample || run.context ? 1 : COUNT(contexts));
  int failed = process_run_tests(count, test);
  for (int i = 0; i < COUNT(faults); i++) {
    printf("%s%s: %ld", i ? ", " : "Injected ", faults[i].name, run.injected[i]);
  }
  printf("\n");
  return process_summary(count, failed);
}
