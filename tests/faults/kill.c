/* Kills writers with SIGKILL, on real files in rollback and WAL modes. Each dies at one of the
 * system calls with which its case changes a file, or just after its call has returned. The next
 * connection must find the call whole or absent, and whole if it had returned. */

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): a feature macro */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"
#include "process.h"

enum { PATIENCE_SECONDS = 120, MAX_PATH = 500 };

static const char *const modes[] = {"DELETE", "WAL"};

static const char *folder;
static char world[MAX_PATH];
static long seed, kills_wanted;
static _Atomic long *kills, *wholes;

/* Those cases that change the file. */
static const Case *writers[MAX_CASES];
static int writer_count;

/* Every run kills this case. Its pages outgrow the cache, so some reach the file before the commit.
 */
static const Case approval = {
    "large-approval",
    "SELECT behalf_actor('clerk', 'agent'), behalf_grant('clerk', '*', '{\"approval\":true}');"
    "SELECT behalf_as('clerk', 'ana'), behalf_run('"
    "  WITH n (i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 150)"
    "  INSERT INTO orders (item, photo) SELECT i, zeroblob(1000) FROM n;"
    "  UPDATE orders SET state = ''held''; DELETE FROM items'), behalf_end()",
    "SELECT behalf_approve((SELECT max(id) FROM behalf_proposals))"};

/* The process dies when this reaches zero. Below zero, it counts. */
static long countdown;

static void step_nearer(void) {
  if (--countdown == 0) (void)raise(SIGKILL);
}

static ssize_t mortal_write(int fd, const void *bytes, size_t count) {
  step_nearer();
  return write(fd, bytes, count);
}

static ssize_t mortal_pwrite(int fd, const void *bytes, size_t count, off_t offset) {
  step_nearer();
  return pwrite(fd, bytes, count, offset);
}

static int mortal_unlink(const char *path) {
  step_nearer();
  return unlink(path);
}

/* SQLite's build decides which of the ways to write it has. */
static void install_mortal_vfs(void) {
  static sqlite3_vfs vfs;
  vfs = *sqlite3_vfs_find("unix");
  vfs.zName = "mortal";
  vfs.xSetSystemCall(&vfs, "write", (sqlite3_syscall_ptr)mortal_write);
  vfs.xSetSystemCall(&vfs, "pwrite", (sqlite3_syscall_ptr)mortal_pwrite);
  vfs.xSetSystemCall(&vfs, "pwrite64", (sqlite3_syscall_ptr)mortal_pwrite);
  vfs.xSetSystemCall(&vfs, "unlink", (sqlite3_syscall_ptr)mortal_unlink);
  host_use(&vfs);
}

/* A process that dies loses nothing that it has written, so syncing would only cost time. */
static sqlite3 *open_unsynced(const char *path) {
  sqlite3 *db = host_open(path);
  host_exec(db, "PRAGMA synchronous = OFF");
  return db;
}

static sqlite3 *open_copy(const char *path) {
  sqlite3 *source = host_open_plain(world), *db = open_unsynced(path);
  host_exec(db, "PRAGMA journal_mode = DELETE");
  sqlite3_backup *backup = sqlite3_backup_init(db, "main", source, "main");
  if (sqlite3_backup_step(backup, -1) != SQLITE_DONE) die("cannot copy to %s", path);
  sqlite3_backup_finish(backup);
  host_close(source);
  return db;
}

/* A connection on a new copy of the world, ready for the case's call. */
static sqlite3 *set_up(const Case *subject, const char *mode, const char *path) {
  char pragmas[100];
  sqlite3_snprintf(sizeof pragmas, pragmas, "PRAGMA journal_mode = %s; PRAGMA cache_size = 10",
                   mode);
  sqlite3 *db = open_copy(path);
  host_exec(db, pragmas);
  host_exec(db, "SELECT behalf_as('ana')");
  sqlite3_randomness(0, NULL);
  host_exec(db, subject->setup);
  sqlite3_randomness(0, NULL);
  return db;
}

typedef struct Expected {
  uint64_t absent, whole;
  long points;     /* the last is after the call */
  char scope[100]; /* SQL that takes the actor which the case's setup left */
} Expected;

static Expected rehearse(const Case *subject, const char *mode, const char *path) {
  sqlite3 *db = set_up(subject, mode, path);
  Expected expected = {.absent = host_contents(db)};
  sqlite3_stmt *actor = host_prepare(db, "SELECT behalf_current('actor')");
  sqlite3_step(actor);
  sqlite3_snprintf(sizeof expected.scope, expected.scope, "SELECT behalf_as(%Q)",
                   sqlite3_column_text(actor, 0));
  sqlite3_finalize(actor);
  host_close(db);
  db = set_up(subject, mode, path);
  countdown = 0;
  host_exec(db, subject->call);
  expected.points = 1 - countdown;
  expected.whole = host_contents(db);
  host_close(db);
  return expected;
}

/* Returns what is wrong, or NULL. */
static const char *fault_of_kill(const Case *subject, const char *mode, const char *path,
                                 long point, const Expected *expected) {
  pid_t child = process_fork(PATIENCE_SECONDS);
  if (child == 0) {
    sqlite3 *db = set_up(subject, mode, path);
    countdown = point;
    host_exec(db, subject->call);
    (void)raise(SIGKILL);
  }
  int status = process_wait(child);
  if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL) return "it ended in another way";

  sqlite3 *db = open_unsynced(path);
  uint64_t contents = host_contents(db);
  bool whole = contents == expected->whole;
  ++*kills;
  *wholes += whole;
  const char *problem = NULL;
  if (!whole && contents != expected->absent) {
    problem = "it is half done";
  } else if (!whole && point == expected->points) {
    problem = "it had returned, but is absent";
  } else {
    sqlite3_exec(db, expected->scope, NULL, NULL, NULL); /* fails where a case has uninstalled */
    if (!whole) host_exec(db, subject->call); /* the setup of some cases leaves a problem */
    problem = host_problem(db);
  }
  host_close(db);
  return problem;
}

static bool survives_kill(const Case *subject, const char *mode, const char *path, long point,
                          const Expected *expected) {
  const char *problem = fault_of_kill(subject, mode, path, point, expected);
  if (problem) {
    printf("FAILED %s, in %s mode, killed at point %ld: %s\n", subject->name, mode, point, problem);
  }
  return !problem;
}

/* The points are evenly spread, from the last write of the commit backwards. */
static bool test_approval(const char *mode, const char *path) {
  Expected expected = rehearse(&approval, mode, path);
  if (expected.whole == expected.absent) die("the approval changes nothing");
  long stride = 1 + expected.points / (3 + kills_wanted / 20);
  bool right = survives_kill(&approval, mode, path, expected.points, &expected);
  for (long point = expected.points - 1; right && point > 0; point -= stride) {
    right = survives_kill(&approval, mode, path, point, &expected);
  }
  return right && unlink(path) == 0;
}

static int test_count(void) {
  int all = writer_count * COUNT(modes);
  return kills_wanted < all ? (int)kills_wanted : all;
}

static bool test(int number) {
  uint64_t random = (uint64_t)seed << 32 | (uint64_t)number << 20;
  int stride = writer_count * COUNT(modes) / test_count();
  const Case *subject = writers[(seed + (long)(number / COUNT(modes)) * stride) % writer_count];
  const char *mode = modes[number % COUNT(modes)];
  char path[MAX_PATH];
  sqlite3_snprintf(sizeof path, path, "%s/%d.db", folder, number);
  if (number >= test_count()) return test_approval(mode, path);

  Expected expected = rehearse(subject, mode, path);
  for (long n = number; n < kills_wanted; n += test_count()) {
    /* A quarter fall around the commit. */
    uint64_t span = random_next(&random) % 4 ? (uint64_t)expected.points : 2;
    long point = expected.points - (long)(random_next(&random) % span);
    if (!survives_kill(subject, mode, path, point, &expected)) return false;
  }
  return unlink(path) == 0;
}

/* Each case has a connection of its own, because behalf_read_only() would refuse all later ones. */
static void find_writers(void) {
  for (const Case *subject = cases; subject < cases + case_count; subject++) {
    if (strstr(subject->call, "temp.") || strstr(subject->call, "load_extension")) continue;
    sqlite3 *db = host_open(world);
    host_exec(db, "PRAGMA query_only = ON");
    if (sqlite3_exec(db, subject->call, NULL, NULL, NULL) == SQLITE_READONLY) {
      writers[writer_count++] = subject;
    }
    host_close(db);
  }
  if (writer_count == 0) die("none of the cases writes");
  if (!setting("CASES", NULL) && 3 * writer_count < case_count)
    die("only %d of the %d cases seem to write", writer_count, case_count);
}

int main(void) {
  seed = setting_number("SEED", 1);
  kills_wanted = setting_number("KILLS", 1000);
  kills = process_share(sizeof *kills);
  wholes = process_share(sizeof *wholes);
  cases_read(setting("CASES", ""));
  folder = process_scratch_folder();
  sqlite3_snprintf(sizeof world, world, "%s/world.db", folder);
  install_mortal_vfs();
  host_build_world(world);
  find_writers();

  int count = test_count() + COUNT(modes), failed = process_run_tests(count, test);
  printf("Killed %ld writers, of which %ld had committed\n", *kills, *wholes);
  return process_summary(count, failed);
}
