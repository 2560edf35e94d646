/* Starting to track a table, following its changes of shape, and stopping. */
#ifndef BEHALF_TRACK_TRACK_H
#define BEHALF_TRACK_TRACK_H

#include "capture/registry.h"

PRIVATE void track_register(Call *call);  /* behalf_track and behalf_untrack */
PRIVATE void repair_register(Call *call); /* behalf_repair, behalf_suspend and behalf_resume */
PRIVATE void alter_register(Call *call);  /* behalf_alter and behalf_uninstall */

/* Mends each table as behalf_repair() does, which gives it this revision's triggers. It records
 * an event only where it finds more than that to mend. A table that cannot be mended is left for
 * behalf_check to report. So is one that another tool has migrated: the call that causes the
 * upgrade, or a later one, may yet say which new column is a secret, or what a rebuild renamed. */
PRIVATE void repair_for_upgrade(Call *call);

/* How well the renames that a call is told must fit the file. */
typedef enum Fit {
  FIT_EXACT,
  /* An app gives one list to files of every age. A file may be too old or too new to have had a
   * rename's old name, or a later migration may have dropped the new one. */
  FIT_ANY_AGE,
  FIT_PARTIAL, /* after half a migration, any that does not fit has yet to be made */
} Fit;

/* Checks and carries out the options "renamed_tables" and "renamed_columns". A rebuild leaves no
 * sign of what it renamed, so its author says. A repeat changes nothing. */
PRIVATE void renamed_apply(Call *call, const Option *tables, const Option *columns, Fit fit);

/* Only checks that those two options are well formed. With FIT_EXACT, each table that has a
 * renamed column must exist. */
PRIVATE void renamed_check_form(Call *call, const Option *tables, const Option *columns, Fit fit);

/* Whether the name of a column or a table suggests that it holds secrets. It is only a hint. */
PRIVATE bool looks_secret(Call *call, const char *name);

/* Whether a column has large values. While it has no values, this goes by its type and name. */
PRIVATE bool looks_large(Call *call, const Tracking *tracking, const Column *column);

/* Whether a column's name suggests that it changes all the time. */
PRIVATE bool looks_fast_changing(Call *call, const char *name);

/* The columns that history has lately seen change many times in one row. */
PRIVATE Names often_changed_columns(Call *call, const Tracking *tracking);

/* The tables that '*' stands for, less those in `skip`. Any `skipped` gets the others. */
PRIVATE Names track_all_tables(Call *call, Names skip, JsonList *skipped);

/* Takes our triggers and indexes off the app's tables. Returns how many tables lost any. */
PRIVATE int suspend_database(Call *call);

/* behalf_uninstall(). */
PRIVATE void uninstall_function(Call *call, const Args *args);

/* Where foreign keys are on, DROP TABLE first deletes the rows, and their children too. This turns
 * foreign keys off until the call unwinds, which the PRAGMA cannot do in a transaction. */
PRIVATE void drop_suspend_foreign_keys(Call *call);

/* SQLite drops no table or index while another statement of the connection is reading. A SELECT
 * with no table in it does not count. If the call failed that way, this says what to do. */
PRIVATE void drop_explain_lock(Call *call);

#endif
