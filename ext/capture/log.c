#include "capture/log.h"

#include "scope/events.h"

enum { MAX_SEQ_DIGITS = 18 };

sqlite3_int64 log_seq_at(Call *call, sqlite3_int64 unix_ms) {
  sqlite3_int64 low = 0, high = newest_seq(call);
  while (low < high && call_ok(call)) {
    sqlite3_int64 middle = high - (high - low) / 2;
    if (query_int(call, SQL(entry_is_later), "ii", middle, unix_ms)) {
      high = middle - 1;
    } else {
      low = middle;
    }
  }
  return low;
}

sqlite3_int64 log_read_seq(Call *call, const char *text) {
  size_t digits = strspn(text, "0123456789");
  if (text[digits] || digits > MAX_SEQ_DIGITS) {
    call_error(call, "\"%!.100s\" is not a seq; take one from behalf_changes", text);
    return 0;
  }
  sqlite3_int64 seq = 0;
  for (size_t i = 0; i < digits; i++) seq = seq * 10 + (text[i] - '0');
  return seq;
}
