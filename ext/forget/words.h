/* Looking for many values at once inside others, in time that does not depend on how many.
 *
 * Text is compared as a run of whole words, whatever their ASCII case and whatever is between them.
 * So "+55 (12) 3923" is found in "call 55-12-3923 today", and "Kim" is not found in "Kimono". The
 * set keeps only hashes. */
#ifndef BEHALF_FORGET_WORDS_H
#define BEHALF_FORGET_WORDS_H

#include "base/base.h"

typedef struct WordSet WordSet;

/* It belongs to the call. NULL on failure. */
PRIVATE WordSet *words_new(Call *call);

/* Adds a value under a label, which is copied, unless the set has it already. A value that is too
 * short to be anyone's is left out. */
PRIVATE void words_add(Call *call, WordSet *set, sqlite3_value *value, const char *label);

PRIVATE bool words_are_none(const WordSet *set);

/* The labels of the values that `value` holds, each once. They last until the next search. */
PRIVATE const Name *words_find(Call *call, WordSet *set, sqlite3_value *value);

#endif
