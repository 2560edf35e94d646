/* What behalf_track points out about a column. Each answer is only a hint. */
#include "track/track.h"

#include "capture/describe.h"

static bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c) {
  return c >= 'a' && c <= 'z';
}

/* "userAPIKey2" as " user api key $". */
static const char *as_words(Call *call, const char *name) {
  sqlite3_str *out = sqlite3_str_new(call->db);
  bool in_word = false;
  for (const char *c = name; *c; c++) {
    bool letter = is_upper(*c) || is_lower(*c);
    bool hump = in_word && is_upper(*c) && (is_lower(c[-1]) || is_lower(c[1]));
    if (letter && (!in_word || hump)) sqlite3_str_appendchar(out, 1, ' ');
    if (letter) sqlite3_str_appendchar(out, 1, (char)(is_upper(*c) ? *c - 'A' + 'a' : *c));
    in_word = letter;
  }
  sqlite3_str_appendall(out, " $");
  return call_take(call, out);
}

static bool has_any_phrase(const char *words, const char *const *phrases, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (strstr(words, phrases[i])) return true;
  }
  return false;
}

bool looks_secret(Call *call, const char *name) {
  /* "token" counts only as the last word: input_tokens and token_count are not secrets. */
  static const char *const phrases[] = {
      "password",      "passwd",          "passphrase",    " pwd ",         " secret ",
      " secrets ",     " credential",     " token $",      " token hash ",  " signing key ",
      " session key ", " encryption key", " otp ",         " totp ",        " salt ",
      " ssn ",         " cvv ",           " card number ", " credit card ", " recovery code"};
  static const char *const before_key[] = {" api", " private", " access"};
  const char *words = as_words(call, name);
  if (has_any_phrase(words, phrases, COUNT(phrases))) return true;
  for (size_t i = 0; i < COUNT(before_key); i++) {
    const char *found = strstr(words, before_key[i]);
    if (found && strstr(found, "key")) return true;
  }
  return false;
}

bool looks_large(Call *call, const Tracking *tracking, const Column *column) {
  enum { LARGE_BYTES = 4096 };
  /* Only a last word counts: payload_id and image_url are small. */
  static const char *const phrases[] = {" payload $",  " payload json $", " blob $", " embedding $",
                                        " snapshot $", " html $",         " raw $"};
  Cleanup *mark = call->cleanups;
  Fields *fields = describe_column(call, describe_rows(call, tracking), tracking, column);
  sqlite3_stmt *largest = query_for(call, SQL(largest_value), fields);
  bool large = query_row(call, largest) && sqlite3_column_type(largest, 0) != SQLITE_NULL
                   ? sqlite3_column_int64(largest, 0) >= LARGE_BYTES
                   : column->declared_blob ||
                         has_any_phrase(as_words(call, column->name), phrases, COUNT(phrases));
  call_unwind(call, mark);
  return large;
}

Names often_changed_columns(Call *call, const Tracking *tracking) {
  return tracking->id ? query_names(call, SQL(often_changed_columns), "i", tracking->id)
                      : (Names){0};
}

bool looks_fast_changing(Call *call, const char *name) {
  static const char *const phrases[] = {" updated at ",  " modified at ",   " last seen ",
                                        " last active ", " last activity ", " last accessed ",
                                        " last used ",   " heartbeat ",     " progress $",
                                        " counter $",    " view count $",   " hits $"};
  return has_any_phrase(as_words(call, name), phrases, COUNT(phrases));
}
