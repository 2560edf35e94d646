/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): a feature macro */
#define _GNU_SOURCE
#include "process.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void *process_share(size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) die("cannot map %zu bytes", size);
  return memory;
}

pid_t process_fork(unsigned seconds) {
  (void)fflush(stdout);
  pid_t child = fork();
  if (child < 0) die("cannot fork");
  if (child == 0) alarm(seconds);
  return child;
}

int process_wait(pid_t child) {
  int status = 0;
  if (waitpid(child, &status, 0) < 0) die("cannot wait for process %d", child);
  return status;
}

int process_run_tests(int count, bool (*test)(int)) {
  long jobs = setting_number("JOBS", 2);
  int failed = 0;
  for (int started = 0, ended = 0; ended < count;) {
    if (started < count && started - ended < jobs) {
      if (process_fork(0) == 0) exit(test(started) ? EXIT_SUCCESS : EXIT_FAILURE);
      started++;
    } else {
      failed += process_wait(-1) != 0;
      ended++;
    }
  }
  return failed;
}

int process_summary(int count, int failed) {
  printf("%d passed, %d failed\n", count - failed, failed);
  return failed > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static char scratch[400];
static pid_t scratch_owner;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

static void remove_scratch(void) {
  if (getpid() == scratch_owner) nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *process_scratch_folder(void) {
  sqlite3_snprintf(sizeof scratch, scratch, "%s/behalf-faults-XXXXXX", setting("TMPDIR", "/tmp"));
  if (!mkdtemp(scratch) || atexit(remove_scratch) != 0) die("cannot make %s", scratch);
  scratch_owner = getpid();
  return scratch;
}
