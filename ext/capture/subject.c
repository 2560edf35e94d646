#include "capture/subject.h"

#include "capture/describe.h"

static bool is_table_or_has_history(Call *call, const char *name) {
  return table_exists(call, name) || registry_find(call, name, NULL);
}

Subject *subject_open(Call *call, const char *name) {
  Subject *subject = call_alloc(call, sizeof *subject);
  const char *bare = table_locate(call, name, is_table_or_has_history);
  if (!bare) table_fail_missing(call, name);
  if (!subject || !bare) return NULL;

  subject->table_id = registry_find(call, bare, &subject->tracked);
  if (!subject->table_id) {
    table_load(call, bare); /* a view, say, has a better error */
    call_error(call, "table \"%s\" is not tracked; start with behalf_track(%Q)", name, name);
  }
  const char *live_name = registry_live_name(call, bare);
  if (live_name) {
    subject->tracking = registry_open(call, live_name);
    subject->description = describe_rows(call, subject->tracking);
    subject->keys = key_finder_new(call, subject->tracking, subject->description);
  }
  return call_ok(call) ? subject : NULL;
}
