#include "capture/capture.h"

#include "schema/install.h"
#include "seal/seal.h"

bool deleted_rows_install(Call *call) {
  Cleanup *mark = call->cleanups;
  const Object *object = objects_inspect(call, SQL(erase_deleted_schema), NULL);
  bool lacking = !objects_intact(object);
  if (pieces_have(call, PIECE(erase_deleted))) {
    for (; lacking && object; object = object->next) object_replace(call, object);
  } else if (object) {
    object_drop(call, object->type, object->name); /* format 1 may have it, altered */
    schema_require(call, PIECE(erase_deleted));
  }
  call_unwind(call, mark);
  return lacking;
}

void deleted_rows_erase(Call *call, sqlite3_int64 table_id, sqlite3_int64 since, bool is_new) {
  if (is_new) erasure_detach_salts(call, table_id);
  query_run(call, SQL(erase_rows_deleted_since), "ii", table_id, since);
}
