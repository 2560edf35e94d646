/* Times as people type them. */
#ifndef BEHALF_BASE_TIME_H
#define BEHALF_BASE_TIME_H

#include "base/call.h"

/* The moment that `text` names, in Unix milliseconds; 0 on failure. It is Unix seconds, a Julian
 * day, "now", or a date as 2026-01-31 and then, optionally, a time and a zone. With no zone it is
 * in UTC. Whatever could mean two moments, or none, is an error that quotes it.
 * sql/base/stored/time.sql reads the same forms for clients without the extension. */
PRIVATE sqlite3_int64 time_parse(Call *call, const char *text);

enum { TIME_SIZE = sizeof "2026-01-31 09:30:00.000" };

/* Writes a moment as our tables hold it, and returns `out`; NULL unless it is after the start of
 * 1970 and before the year 10000. */
PRIVATE const char *time_write(char out[TIME_SIZE], sqlite3_int64 unix_ms);

/* Whether `text` is digits, with or without a fraction. */
PRIVATE bool time_is_number(const char *text);

#endif
