/* A JSON array of rows that stops growing at a number of rows, or at a size. */
#ifndef BEHALF_GUARD_LISTING_H
#define BEHALF_GUARD_LISTING_H

#include "base/base.h"

typedef struct Listing {
  JsonList *items;
  sqlite3_int64 room; /* for so many more */
  bool truncated;
} Listing;

PRIVATE Listing listing_new(Call *call, sqlite3_int64 limit);

/* Empties it, for another use. */
PRIVATE void listing_restart(Listing *listing, sqlite3_int64 limit);

/* Adds an array of the values, or an object if they have `names`. A NULL pointer is null. If it
 * does not fit, the listing is truncated, and takes no more. */
PRIVATE void listing_add(Call *call, Listing *listing, sqlite3_value *const *values,
                         const char *const *names, int count);

#endif
