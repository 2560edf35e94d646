/* Times as people type them. */
#ifndef BEHALF_BASE_TIME_H
#define BEHALF_BASE_TIME_H

#include "base/call.h"

/* The moment that `text` names, in Unix milliseconds; 0 on failure. It is Unix seconds, a Julian
 * day, "now", or a date as 2026-01-31 and then, optionally, a time and a zone. With no zone it is
 * in UTC. Whatever could mean two moments, or none, is an error that quotes it.
 * sql/base/stored/time.sql reads the same forms for clients without the extension. */
PRIVATE sqlite3_int64 time_parse(Call *call, const char *text);

/* Whether `text` is digits, with or without a fraction. */
PRIVATE bool time_is_number(const char *text);

#endif
