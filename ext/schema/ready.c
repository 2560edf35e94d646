#include "schema/install.h"

static void create_ready_table(Call *call, const char *name, Sql script) {
  if (query_int(call, SQL(has_table), "t", name)) return;
  savepoint_brace(call);
  query_script(call, template_render(call, script, NULL));
  savepoint_rearm(call);
}

void ready_statuses_create(Call *call) {
  create_ready_table(call, READY_STATUSES, SQL(create_statuses));
}

void ready_tasks_create(Call *call) {
  create_ready_table(call, "behalf_tasks", SQL(create_tasks));
}
