/* Cuts texts into tokens with ext/base/token.c, and asks SQLite where it cuts them.
 *
 * Each line of the input is a text in hexadecimal. The output has a line for each text on which the
 * two differ, and last the number of tokens on which they agree. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/token.h"

enum { LONGEST_TEXT = 1000 };

/* Only a semicolon or the end can follow a whole COMMIT, so the error for any other token quotes
 * it. The comment keeps the statement from running into the text. */
static bool sqlite_agrees(sqlite3 *db, const char *text, Token token) {
  char *sql = sqlite3_mprintf("COMMIT TRANSACTION t/**/%s", text);
  char *near = sqlite3_mprintf("near \"%.*s\": syntax error", token.length, token.start);
  char *illegal = sqlite3_mprintf("unrecognized token: \"%.*s\"", token.length, token.start);
  sqlite3_stmt *stmt = NULL;
  const char *rest = NULL;
  bool agrees;
  if (sqlite3_prepare_v2(db, sql, -1, &stmt, &rest) == SQLITE_OK) {
    agrees = (token.length == 0 || token_is(token, ";")) &&
             strcmp(rest, token.start + token.length) == 0;
  } else {
    agrees = strcmp(sqlite3_errmsg(db), near) == 0 || strcmp(sqlite3_errmsg(db), illegal) == 0;
  }
  if (!agrees)
    printf("at <%s> we read <%.*s>: %s\n", text, token.length, token.start, sqlite3_errmsg(db));
  sqlite3_finalize(stmt);
  sqlite3_free(illegal);
  sqlite3_free(near);
  sqlite3_free(sql);
  return agrees;
}

int main(void) {
  sqlite3 *db = NULL;
  if (sqlite3_open(":memory:", &db) != SQLITE_OK) return 1;
  char line[2 * LONGEST_TEXT + 2];
  long agreed = 0;
  while (fgets(line, sizeof line, stdin)) {
    char text[LONGEST_TEXT + 1] = {0};
    for (size_t i = 0; i < strcspn(line, "\n") / 2; i++) {
      text[i] = (char)strtol((char[]){line[2 * i], line[2 * i + 1], 0}, NULL, 16);
    }
    for (const char *at = text;; agreed++) {
      Token token = token_first(at);
      if (!sqlite_agrees(db, at, token) || token.length == 0) break;
      at = token.start + token.length;
    }
  }
  printf("%ld\n", agreed);
  return sqlite3_close(db);
}
