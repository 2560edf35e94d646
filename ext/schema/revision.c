#include "schema/upgrade.h"

#include "base/query.h"

/* Raise it, and add to the list below, when a release will store other SQL than the last did. */
enum { REVISION = 2 };

typedef struct Rewording {
  int revision;
  const char *names; /* a GLOB pattern, such as behalf_[0-9]*_insert for each tracked table's */
  bool added;
} Rewording;

static const Rewording rewordings[] = {
    {2, "behalf_log_cells", true},
    {2, "behalf_leftovers", false},
    {2, "behalf_time_in_status", false},
    {2, "behalf_status_definitions_delete", false},
};

/* Format 1 stores no revision, and has the first. */
static sqlite3_int64 revision_of_file(Call *call) {
  if (!query_int(call, SQL(has_table), "t", "behalf_meta")) return REVISION;
  return query_int(call, SQL(read_revision), "");
}

bool revision_changed(Call *call, const char *name, bool missing) {
  for (const Rewording *change = rewordings; change < rewordings + COUNT(rewordings); change++) {
    bool fits = change->added == missing && sqlite3_strglob(change->names, name) == 0;
    if (fits && change->revision > revision_of_file(call)) return true;
  }
  return false;
}

void revision_store(Call *call) {
  query_run(call, SQL(write_meta), "tb", "revision", REVISION);
}
