/* Applying the options of behalf_track() to a table. */
#ifndef BEHALF_CAPTURE_SETTINGS_H
#define BEHALF_CAPTURE_SETTINGS_H

#include "base/options.h"
#include "capture/registry.h"

typedef struct Settings {
  const Option *lists[TREATMENTS];             /* for TREAT_MASK and TREAT_EXCLUDE */
  const Option *require_actor, *erase_deleted; /* may be NULL */
  bool all_tables;                             /* the lists speak of every table, and only add */
  const char *remedy; /* for a secret that may have a new name; NULL for behalf_track's own */
} Settings;

/* Sets each column's treatment, and the two flags. What no option speaks of stays as it was; so
 * does everything if `settings` is NULL. */
PRIVATE void settings_apply(Call *call, const Settings *settings, Tracking *tracking);

/* Fails if a list has a name that is no column of any of those tables. */
PRIVATE void settings_check_names(Call *call, const Settings *settings, Names tables);

#endif
