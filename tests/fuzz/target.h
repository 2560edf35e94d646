/* What the fuzz targets share: a connection to a file in memory, and the verdicts that
 * hold for any input. A verdict aborts, which makes libFuzzer keep the input. */
#ifndef BEHALF_TESTS_TARGET_H
#define BEHALF_TESTS_TARGET_H

#include "../faults/host.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned int seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

typedef struct Bytes {
  const char *start;
  int length;
} Bytes;

/* Takes off the front of `rest` all up to `separator`, and that too. */
Bytes bytes_cut(Bytes *rest, char separator);

/* Binds a field, whose first character gives its type: n for NULL, i, f, b, and otherwise text. */
void target_bind(sqlite3_stmt *stmt, int index, Bytes field);

/* Makes the file from a script, and opens the connection, which serves every input. If POOL is
 * set, SQLite allocates from pool.h. */
sqlite3 *target_open(const char *script_path);

/* Each input runs between these two, in a transaction that is rolled back. */
void target_begin(void);
void target_end(void);

/* Counts this input as one that got as far as `deed`. The count is printed at the end of the run.
 */
void target_count(const char *deed);

/* Runs a statement to its end, finalizes it, and returns its result code. No statement may hang,
 * and none of the extension's may fail to parse or may call injected(). */
int target_run(sqlite3_stmt *stmt);

/* The same, unless `sql` cannot be prepared. */
int target_run_sql(const char *sql);

/* The same for a statement that takes SQL from the input by design. It is merely stopped if it
 * takes long. */
int target_run_script(sqlite3_stmt *stmt);

/* The same, for a target that calls only behalf_run, whose authorizer is then left in place. */
int target_run_untrusted(sqlite3_stmt *stmt);

/* Aborts if behalf_check finds a problem that is not in the JSON array `excused`, which may be
 * NULL. */
void target_require_sound(const char *excused);

/* Writes a file to the folder SEEDS, if that is set. SEEDS_ONE_IN thins them out. */
void target_write_seed(const char *name, sqlite3_str *text);

#endif
