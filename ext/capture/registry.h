/* How a table is tracked: what behalf_tables and behalf_columns, the registry, say of it, matched
 * with the columns that it has now. */
#ifndef BEHALF_CAPTURE_REGISTRY_H
#define BEHALF_CAPTURE_REGISTRY_H

#include "capture/log.h"
#include "schema/table.h"

PRIVATE const char *treatment_name(Treatment treatment);

/* TREATMENTS if there is none of that name, which may be NULL. */
PRIVATE Treatment registry_treatment_named(const char *name);

typedef struct Tracking {
  Table *table;
  sqlite3_int64 id; /* 0 if the table was never tracked */
  const char *registered_name;
  bool installed; /* the database has a registry */
  bool tracked;
  bool marked;   /* see hidden.h */
  bool ruled;    /* it may have rules */
  bool verified; /* see rules/verified.h */
  bool require_actor, erase_deleted;
  bool only_grew;    /* it was current (see capture.h), and since then has only gained columns */
  bool filled;       /* a rule writes to each new row */
  Place *places;     /* one for each column of the table, in its order */
  Place *registered; /* all that the registry has, closed ones included */
} Tracking;

/* Reads the registry's entry for a table, if there is one. `installed` says whether there is a
 * registry. Each column has the treatment that it had, or TREAT_RECORD. Returns NULL on failure. */
PRIVATE Tracking *registry_load(Call *call, Table *table, bool installed);

/* The same for an ordinary table of a database that has our schema. */
PRIVATE Tracking *registry_open(Call *call, const char *table);

/* Every place that the registry has for a table, closed ones included. */
PRIVATE Place *registry_places(Call *call, sqlite3_int64 table_id, const char *table_name);

/* A number that is the same for two places only if triggers would record them alike. */
PRIVATE sqlite3_uint64 registry_place_code(const Place *place);

/* Reads again what the table's rules write. */
PRIVATE void registry_load_rules(Call *call, Tracking *tracking);

/* Whether history has the table's column `index`: it is neither generated nor excluded. */
PRIVATE bool registry_is_logged(const Tracking *tracking, int index);

/* An open place in the registry that no column has now, or NULL. If `treatment` is not TREATMENTS,
 * only one that had this treatment and whose name is gone from the table. */
PRIVATE const Place *registry_lost_place(const Tracking *tracking, Treatment treatment);

/* Whether the place that the registry has for the column `index` suits what the column is now. */
PRIVATE bool registry_is_placed(const Tracking *tracking, int index);

/* Whether the registry has never had a column with the name of the column `index`. */
PRIVATE bool registry_is_new(const Tracking *tracking, int index);

/* A column that has no open place to suit it, or NULL. */
PRIVATE const Column *registry_unplaced_column(const Tracking *tracking);

/* Writes the entry, giving each unplaced column a new slot. Those stay `open == false` in memory,
 * to show that history does not have them yet. The call is in upkeep. */
PRIVATE void registry_save(Call *call, Tracking *tracking);

/* Stores whether an undo may touch a registered table. Returns whether that is a change. */
PRIVATE bool registry_allow_undo(Call *call, const Tracking *tracking, bool allowed);

/* The id under which the call's database has history of `name`, or 0. */
PRIVATE sqlite3_int64 registry_find(Call *call, const char *name, bool *tracked);

/* The present name of the table that history knows as `name`, or NULL if the table is gone. */
PRIVATE const char *registry_live_name(Call *call, const char *name);

/* Whether the log was ever given the values of a column of that name. */
PRIVATE bool registry_has_values(const Tracking *tracking, const char *column);

#endif
