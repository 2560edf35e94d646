#include "scope/events.h"

#include <stdint.h>

sqlite3_int64 event_record(Call *call, const char *kind, const char *subject, const char *detail) {
  query_run(call, SQL(record_event), "ttt", kind, subject, detail);
  return query_int(call, SQL(newest_event), "");
}

sqlite3_int64 newest_seq(Call *call) {
  const sqlite3_int64 most = INT64_MAX / 4;
  sqlite3_int64 seq = query_int(call, SQL(read_newest_seq), "i", -most);
  if (seq >= -most && seq <= most) return seq;
  call_fail(
      call, SQLITE_CORRUPT,
      "behalf_log has an entry numbered %lld; the file is damaged, so restore it from a backup",
      seq);
  return 0;
}
