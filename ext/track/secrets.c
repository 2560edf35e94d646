#include "track/track.h"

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

bool looks_secret(Call *call, const char *name) {
  /* "token" counts only as the last word: input_tokens and token_count are not secrets. */
  static const char *const phrases[] = {
      "password",      "passwd",          "passphrase",    " pwd ",         " secret ",
      " secrets ",     " credential",     " token $",      " token hash ",  " signing key ",
      " session key ", " encryption key", " otp ",         " totp ",        " salt ",
      " ssn ",         " cvv ",           " card number ", " credit card ", " recovery code"};
  static const char *const before_key[] = {" api", " private", " access"};
  const char *words = as_words(call, name);
  for (size_t i = 0; i < COUNT(phrases); i++) {
    if (strstr(words, phrases[i])) return true;
  }
  for (size_t i = 0; i < COUNT(before_key); i++) {
    const char *found = strstr(words, before_key[i]);
    if (found && strstr(found, "key")) return true;
  }
  return false;
}
