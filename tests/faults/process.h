/* Child processes, and the tally of tests that run in them. */
#ifndef BEHALF_TESTS_PROCESS_H
#define BEHALF_TESTS_PROCESS_H

#include <sys/types.h>

#include "host.h"

/* Zero-filled memory that later children share. */
void *process_share(size_t size);

/* fork(), which dies if it fails. A child that takes over `seconds` is ended; 0 is no limit. */
pid_t process_fork(unsigned seconds);

/* Waits for a child, and returns its status as waitpid() gives it. */
int process_wait(pid_t child);

/* Runs tests 0 to count - 1, each in a child, JOBS at a time. A test passes if it returns true.
 * Returns how many failed. */
int process_run_tests(int count, bool (*test)(int));

/* Prints the summary, and returns the program's exit status. */
int process_summary(int count, int failed);

/* Makes a folder for real files. It is removed when the process that made it exits. */
const char *process_scratch_folder(void);

#endif
