/* The hash of an item that is one record: a message, a turn, an event and so on. */
#ifndef BEHALF_SEAL_RECORD_H
#define BEHALF_SEAL_RECORD_H

#include "seal/encode.h"

/* Stores the hash of the statement's present item, if it is of a kind that has a record. */
void record_seal(Call *call, Sha256 *sha, sqlite3_stmt *item);

/* What has become of that item's record, such as "was altered"; NULL if nothing wrong. */
const char *record_fault(Call *call, Sha256 *sha, sqlite3_stmt *item);

/* The item as a person would name it, and the table that has it. */
const char *record_name(Call *call, sqlite3_stmt *item);
const char *record_table(Call *call, sqlite3_stmt *item);

#endif
