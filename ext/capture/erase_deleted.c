#include "capture/capture.h"

#include "schema/objects.h"
#include "seal/seal.h"

bool deleted_rows_ready(Call *call, sqlite3_int64 table_id, sqlite3_int64 since, bool is_new) {
  Cleanup *mark = call->cleanups;
  const Object *trigger = objects_inspect(call, SQL(erase_deleted_schema), NULL);
  bool lacking = !objects_intact(trigger);
  if (lacking) object_replace(call, trigger);
  if (is_new) erasure_detach_salts(call, table_id);
  query_run(call, SQL(erase_rows_deleted_since), "ii", table_id, since);
  call_unwind(call, mark);
  return lacking;
}
