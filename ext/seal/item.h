/* The hash of an item that is one record: a message, a turn, an event and so on. */
#ifndef BEHALF_SEAL_ITEM_H
#define BEHALF_SEAL_ITEM_H

#include "seal/encode.h"

/* Stores the hash of the statement's present item, if it is of a kind that has a record. */
PRIVATE void item_seal(Call *call, Sha256 *sha, sqlite3_stmt *item);

/* What has become of that item's record, such as "was altered"; NULL if nothing wrong. */
PRIVATE const char *item_fault(Call *call, Sha256 *sha, sqlite3_stmt *item);

/* The item as a person would name it, and the table that has it. */
PRIVATE const char *item_name(Call *call, sqlite3_stmt *item);
PRIVATE const char *item_table(Call *call, sqlite3_stmt *item);

#endif
