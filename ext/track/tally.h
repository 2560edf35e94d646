/* The rows that broke a rule or a foreign key before a migration lifted it. There may be no more of
 * them afterwards. */
#ifndef BEHALF_TRACK_TALLY_H
#define BEHALF_TRACK_TALLY_H

#include "base/call.h"

typedef struct Tally Tally;

/* Each adds to a list for the call's database. The first count of anything stands. */
PRIVATE void tally_rules(Call *call, Tally **list, const char *table);
PRIVATE void tally_orphans(Call *call, Tally **list, const char *parent);

/* Fails if more rows break a rule of the table than did. */
PRIVATE void tally_check_rules(Call *call, const Tally *list, const char *table);

/* Fails if more rows lack their parent than did. */
PRIVATE void tally_check_orphans(Call *call, const Tally *list);

#endif
