/* The `options` argument: a JSON object, whose unknown keys are errors. Reading it takes
 * no lock. */
#ifndef BEHALF_BASE_OPTIONS_H
#define BEHALF_BASE_OPTIONS_H

#include "base/names.h"

typedef enum OptionKind {
  OPTION_TEXT, /* a string, or an integer taken as its digits */
  OPTION_FLAG, /* true or false; also 1 or 0, which is how json_object() spells them */
  OPTION_LIST, /* an array of strings, or one string of comma-separated names */
  OPTION_NUMBER,
  OPTION_JSON,  /* an array or an object, or a string; taken as its text */
  OPTION_VALUE, /* any, as SQL has it; an array is its text */
} OptionKind;

typedef struct Option {
  const char *key;
  OptionKind kind;

  /* Filled by options_read(). A JSON null is given, with no text and an empty list. Any other
   * value of a list has its text too, which tells [] from null. */
  bool given;
  const char *text;
  bool flag;
  sqlite3_value *number, *value;
  Names list;
} Option;

/* Fills `options` from `json`, which may be NULL or absent. */
PRIVATE void options_read(Call *call, sqlite3_value *json, Option *options, size_t count);
PRIVATE void options_parse(Call *call, const char *json, Option *options, size_t count);

/* The names in a JSON array or a comma-separated text, which may be NULL. Errors call it `what`. */
PRIVATE Names options_list(Call *call, const char *text, const char *what);

/* An option's text as our tables take it: '' if it was left out, and NULL if it was null. */
PRIVATE const char *option_or_blank(const Option *option);

PRIVATE bool is_json_object(Call *call, const char *text);

/* Whether an id is probably options that were passed in the wrong place. NULL is not. */
PRIVATE bool options_look_alike(Call *call, const char *text);

/* Points the call at the database that a "schema" option names, if it was given. */
PRIVATE void options_use_schema(Call *call, const Option *schema);

#endif
