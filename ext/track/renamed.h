/* The options "renamed_tables" and "renamed_columns". A rebuild leaves no sign of what it renamed,
 * so its author says. */
#ifndef BEHALF_TRACK_RENAMED_H
#define BEHALF_TRACK_RENAMED_H

#include "base/options.h"

/* Checks both against the call's database, and carries them out. A repeat changes nothing. */
void renamed_apply(Call *call, const Option *tables, const Option *columns);

#endif
