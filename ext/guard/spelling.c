#include "guard/spelling.h"

/* FNV-1a. */
static sqlite3_uint64 hash_of_name(const char *name) {
  sqlite3_uint64 hash = 14695981039346656037U;
  for (; *name; name++)
    hash = (hash ^ (unsigned char)(*name >= 'A' && *name <= 'Z' ? *name | 0x20 : *name)) *
           1099511628211U;
  return hash;
}

static void name_set_add(Arena *arena, NameSet *set, const char *name) {
  map_put_hash(arena, &set->hashes, hash_of_name(name), arena); /* any pointer but NULL */
}

bool name_set_has(const NameSet *set, const char *name) {
  return map_get_hash(&set->hashes, hash_of_name(name));
}

bool token_can_be_name(Token token) {
  return token_is_name(token) || token.start[0] == '\'';
}

Spelling spelling_read(Arena *arena, const char *sql) {
  Call *call = arena->call;
  Spelling spelling = {0};
  bool in_using = false;
  Token last = {"", 0}, before = last;
  for (Token token = token_first(sql); token.length > 0;
       before = last, last = token, token = token_next(token)) {
    in_using = (in_using && !token_is(token, ")")) || token_is(last, "USING");
    spelling.is_natural |= token_is(token, "NATURAL");
    spelling.has_join |= in_using || spelling.is_natural;
    spelling.replaces |= token_is(token, "REPLACE") && !token_is(token_next(token), "(");
    spelling.rolls_back |= token_is(token, "ROLLBACK") && token_is(last, "OR") &&
                           (token_is(before, "INSERT") || token_is(before, "UPDATE"));
    if (!token_can_be_name(token)) continue;
    Cleanup *mark = call->cleanups;
    const char *name = token_unquote(call, token);
    name_set_add(arena, &spelling.names, name);
    if (in_using) name_set_add(arena, &spelling.joined, name);
    call_unwind(call, mark);
  }
  return spelling;
}
