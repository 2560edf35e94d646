#include "guard/listing.h"

enum { MAX_LISTING_BYTES = 1 << 20 };

Listing listing_new(Call *call, sqlite3_int64 limit) {
  return (Listing){json_list_new(call), limit, false};
}

void listing_restart(Listing *listing, sqlite3_int64 limit) {
  if (listing->items) sqlite3_str_reset(listing->items);
  *listing = (Listing){listing->items, limit, false};
}

static bool is_utf8(sqlite3_value *value) {
  bool is_text = value && sqlite3_value_type(value) == SQLITE_TEXT;
  const char *at = is_text ? (const char *)sqlite3_value_text(value) : NULL;
  for (const char *end = at ? at + sqlite3_value_bytes(value) : NULL; at && at < end;) {
    if (utf8_read(&at) < 0) return false;
  }
  return true;
}

static const char *value_json(Call *call, sqlite3_value *value) {
  const char *json = query_text(call, SQL(value_as_json), "vb", value, is_utf8(value));
  return json ? json : "";
}

void listing_add(Call *call, Listing *listing, sqlite3_value *const *values,
                 const char *const *names, int count) {
  listing->truncated |= listing->room == 0;
  if (listing->truncated || !call_ok(call)) return;
  Cleanup *mark = call->cleanups;
  int left = MAX_LISTING_BYTES - sqlite3_str_length(listing->items);
  sqlite3_str *item = sqlite3_str_new(call->db);
  for (int i = 0; i < count && !listing->truncated; i++) {
    listing->truncated = value_size(values[i]) > left - sqlite3_str_length(item);
    if (i > 0) sqlite3_str_appendchar(item, 1, ',');
    if (names) sqlite3_str_appendf(item, "\"%s\":", names[i]);
    if (!listing->truncated) sqlite3_str_appendall(item, value_json(call, values[i]));
  }
  listing->truncated |= sqlite3_str_length(item) > left;
  const char *members = call_take(call, item);
  if (!listing->truncated) {
    json_list_add_json(call, listing->items, call_printf(call, names ? "{%s}" : "[%s]", members));
    listing->room--;
  }
  call_unwind(call, mark);
}
