#include "track/track.h"

#include "capture/definition.h"
#include "rules/renames.h"
#include "schema/install.h"
#include "scope/events.h"

/* Returns how many tables lost anything. */
static int suspend_tables(Call *call) {
  enum { TYPE, NAME, REPLACEMENT, TABLE };
  Object *first = NULL, **link = &first;
  Names tables = {0};
  int count = 0;
  sqlite3_stmt *found = query(call, SQL(objects_to_suspend), "");
  while (query_row(call, found) && (*link = call_alloc(call, sizeof(Object)))) {
    **link = (Object){.type = query_column(call, found, TYPE),
                      .name = query_column(call, found, NAME),
                      .sql = query_column(call, found, REPLACEMENT),
                      .verbatim = true};
    link = &(*link)->next;
    const char *table = query_column(call, found, TABLE);
    if (!table || names_have(tables, table)) continue;
    names_add(call, &tables, table);
    count++;
  }
  for (const Name *table = tables.first; table; table = table->next)
    definition_keep(call, table->text);
  for (const Object *object = first; object && call_ok(call); object = object->next) {
    object_drop(call, object->type, object->name);
    if (object->sql) object_create(call, object);
  }
  return count;
}

int suspend_database(Call *call) {
  int tables = 0;
  if (schema_begin_write_if_present(call)) {
    renames_follow_all(call); /* while the triggers that show them are there */
    tables = suspend_tables(call);
  }
  if (tables > 0) event_record(call, "suspend", NULL, NULL);
  drop_explain_lock(call);
  return tables;
}
