#include "dist/unit.c"

#include "glue.h"

static Templates go_templates;

Templates templates_all(void) {
  return go_templates;
}

Template *behalf_go_new_templates(size_t count) {
  Template *table = calloc(count, sizeof(Template));
  go_templates = (Templates){table, count};
  return table;
}

/* The driver keeps its sqlite3 pointer to itself, so the only way in is as an automatic extension.
 * Those run for every connection in the process, and the app's others must be left alone. */
static _Thread_local bool wanted;

static int load_if_wanted(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
  if (!wanted) return SQLITE_OK;
  wanted = false;
  return sqlite3_behalf_init(db, error, api);
}

void behalf_go_load_next(void) {
  wanted = true;
  sqlite3_auto_extension((void (*)(void))load_if_wanted); /* a failure leaves `wanted` set */
}

bool behalf_go_stop_loading(void) {
  bool loaded = !wanted;
  wanted = false;
  return loaded;
}
