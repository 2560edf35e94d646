#include "import/progress.h"

#include "import/input/files.h"

enum { FIRST_WAIT_MS = 500, WAIT_MS = 200, MEGABYTE = 1000000, LINE_WIDTH = 60 };

static sqlite3_int64 now_ms(void) {
  sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
  sqlite3_int64 now = 0;
  if (vfs && vfs->iVersion >= 2 && vfs->xCurrentTimeInt64) vfs->xCurrentTimeInt64(vfs, &now);
  return now;
}

Progress progress_start(void) {
  return (Progress){.wanted = stderr_is_terminal(), .next_ms = now_ms() + FIRST_WAIT_MS};
}

static void show(const char *line) {
  (void)fprintf(stderr, "\r%-*s\r", LINE_WIDTH, line);
  (void)fflush(stderr);
}

void progress_advance(Progress *progress, sqlite3_int64 bytes, sqlite3_int64 files) {
  progress->bytes += bytes;
  if (!progress->wanted || progress->bytes < progress->next_bytes) return;
  progress->next_bytes = progress->bytes + MEGABYTE / 10;
  if (now_ms() < progress->next_ms) return;
  progress->next_ms = now_ms() + WAIT_MS;
  progress->shown = true;
  char line[LINE_WIDTH];
  show(sqlite3_snprintf(sizeof line, line, "behalf_import: %,lld files, %,lld MB", files,
                        progress->bytes / MEGABYTE));
}

void progress_end(void *progress) {
  if (((Progress *)progress)->shown) show("");
}
