#include "scope/events.h"

sqlite3_int64 event_record(Call *call, const char *kind, const char *subject, const char *detail) {
  query_run(call, SQL(record_event), "ttt", kind, subject, detail);
  return query_int(call, SQL(newest_event), "");
}

sqlite3_int64 newest_seq(Call *call) {
  return query_int(call, SQL(read_newest_seq), "");
}
