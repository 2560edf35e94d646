#include "import/importer.h"

enum { FIRST_WAIT_MS = 500, WAIT_MS = 200, MEGABYTE = 1000000, LINE_WIDTH = 60 };

static void show(const char *line) {
  (void)fprintf(stderr, "\r%-*s\r", LINE_WIDTH, line);
  (void)fflush(stderr);
}

static void clear_progress(void *importer) {
  if (((Importer *)importer)->progress_shown) show("");
}

void progress_start(Importer *importer) {
  if (stderr_is_terminal() && call_defer(importer->call, clear_progress, importer))
    importer->progress_ms = query_int(importer->call, SQL(import_now), "") + FIRST_WAIT_MS;
}

void progress_advance(Importer *importer, sqlite3_int64 bytes) {
  importer->bytes += bytes;
  if (!bytes || !importer->progress_ms) return;
  sqlite3_int64 now = query_int(importer->call, SQL(import_now), "");
  if (now < importer->progress_ms) return;
  importer->progress_ms = now + WAIT_MS;
  importer->progress_shown = true;
  char line[LINE_WIDTH];
  show(sqlite3_snprintf(sizeof line, line, "behalf_import: %,lld files, %,lld MB",
                        importer->seen.files, importer->bytes / MEGABYTE));
}
