/* The cases of cases.sql. */
#ifndef BEHALF_TESTS_CASES_H
#define BEHALF_TESTS_CASES_H

typedef struct Case {
  const char *name;
  const char *setup; /* may be empty */
  const char *call;
} Case;

enum { MAX_CASES = 200 };

extern Case cases[MAX_CASES];
extern int case_count;

/* Reads those named in `wanted`, with spaces between, or all if it is empty. */
void cases_read(const char *wanted);

#endif
