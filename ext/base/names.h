/* A list of names that belongs to a call. */
#ifndef BEHALF_BASE_NAMES_H
#define BEHALF_BASE_NAMES_H

#include "base/call.h"

typedef struct Name {
  const char *text;
  struct Name *next;
} Name;

typedef struct Names {
  Name *first, *last;
} Names;

/* Appends `text`, which is borrowed. */
PRIVATE void names_add(Call *call, Names *names, const char *text);

/* Whether the list has `text`, ignoring case as SQLite does for identifiers. */
PRIVATE bool names_have(Names names, const char *text);

/* Each name as `format` writes it, with ", " between; "" on failure. */
PRIVATE const char *names_join(Call *call, Names names, const char *format);

/* The names as "a, b or c"; "" on failure. */
PRIVATE const char *names_either(Call *call, Names names);

/* The connection's databases, main first, without temp. */
PRIVATE Names database_names(Call *call);

#endif
