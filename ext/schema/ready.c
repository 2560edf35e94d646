#include "schema/ready.h"

#include <string.h>

#include "base/query.h"
#include "base/savepoint.h"

void ready_table_create(Call *call, const char *name) {
  if (query_int(call, "has_table", "t", name)) return;
  Record *record = record_new(call);
  record_text(call, record, "database", call_printf(call, "%Q", call->schema));
  const char *script = call_printf(call, "create_%s", name + strlen("behalf_"));
  savepoint_brace(call);
  query_script(call, template_render(call, script, record));
  savepoint_rearm(call);
}
