#include "cases.h"

#include <ctype.h>
#include <string.h>

#include "host.h"

Case cases[MAX_CASES];
int case_count;

static bool has_word(const char *words, const char *word) {
  size_t length = strlen(word);
  for (const char *at = words; (at = strstr(at, word)); at++) {
    if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
  }
  return false;
}

/* Cuts the paragraph into its three parts. */
static Case parse(char *paragraph) {
  char *name_end = strchr(paragraph, '\n'), *setup_end = name_end;
  for (char *at = name_end; at; at = strchr(at + 1, '\n')) {
    if (isalpha((unsigned char)at[1])) setup_end = at;
  }
  if (!name_end) die("case \"%s\" has no call", paragraph);
  *name_end = *setup_end = '\0';
  return (Case){paragraph + strlen("-- "), setup_end == name_end ? "" : name_end + 1,
                setup_end + 1};
}

void cases_read(const char *wanted) {
  /* The first paragraph is the file's comment. */
  for (char *gap = strstr(read_file("tests/faults/cases.sql"), "\n\n"); gap;) {
    char *paragraph = gap + 2;
    gap = strstr(paragraph, "\n\n");
    if (gap) *gap = '\0';
    if (case_count == MAX_CASES) die("there are over %d cases", MAX_CASES);
    cases[case_count] = parse(paragraph);
    case_count += !*wanted || has_word(wanted, cases[case_count].name);
  }
  if (case_count == 0) die("no case is named \"%s\"", wanted);
}
