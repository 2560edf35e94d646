/* A turn's prompts in the app's own tables, which behalf_define_messages has described. */
#ifndef BEHALF_QUERY_PROMPTS_H
#define BEHALF_QUERY_PROMPTS_H

#include "base/base.h"

typedef struct PromptTable PromptTable;

typedef struct Prompt {
  const char *table;
  sqlite3_value *key;
  const char *words;   /* their start; NULL if it has none, or they are not to be had */
  const char *absence; /* then "masked", "erased or pruned" or "no text" */
  const char *caveat;  /* NULL if this is how it stood at the change */
  struct Prompt *next;
} Prompt;

/* Those tables of the call's database; NULL if it has none. One that has lost a column of its
 * definition is left out, for behalf_check to report. */
PRIVATE PromptTable *prompt_tables(Call *call);

/* The prompts that the turn had at the change `seq`, oldest first. Of a table that had none by
 * then, the first that it got. `session` may be NULL. */
PRIVATE Prompt *prompts_find(Call *call, const PromptTable *tables, const char *turn,
                             const char *session, sqlite3_int64 seq);

#endif
