/* A table's rules: their functions, reading and storing them, and making the file's triggers and
 * indexes agree with them. What writes here expects that the call has begun to write. */
#ifndef BEHALF_RULES_RULES_H
#define BEHALF_RULES_RULES_H

#include "capture/capture.h"
#include "capture/witness.h"
#include "rules/rule.h"
#include "schema/objects.h"

/* The functions of the rules. */
PRIVATE void rules_register(Call *call); /* each kind's function, and behalf_drop_rule */
PRIVATE void move_register(Call *call);  /* behalf_move and behalf_reorder_statuses */

/* The rules on a table of the call's database, oldest first and not yet planned. */
PRIVATE Rule *rules_load(Call *call, const char *table);

/* The same by the name that behalf_rules has, whatever the table is called now. */
PRIVATE Rule *rules_declared_on(Call *call, const char *table);

/* The first of that kind, or NULL. */
PRIVATE Rule *rules_find(Rule *rules, const RuleKind *kind);

/* Finds a table, points the call at its database, and plans its rule of that kind. To have none is
 * an error. If `writing` is set, the call begins to write first. Returns NULL on failure. */
PRIVATE Rule *rule_open(Call *call, const char *table, const RuleKind *kind, bool writing);

/* Writes a planned rule, and gives it an id if it has none. Returns whether its row changed. */
PRIVATE bool rule_save(Call *call, Rule *rule);

PRIVATE void rule_delete(Call *call, const Rule *rule);

typedef enum Recording {
  KEEP_RECORDING,  /* if the table is tracked, or a rule needs it to be */
  START_RECORDING, /* the caller records the event that says so */
  COMPARE_ROWS,    /* as KEEP_RECORDING, and with history even if the triggers are in place */
} Recording;

/* The table's tracking with `settings`, which may be NULL, applied to it; NULL on failure. */
PRIVATE Tracking *rules_open_table(Call *call, const char *table, const Settings *settings);

/* Brings the table's rules and its recording in line with `tracking`, and puts its triggers in
 * order. A rule that cannot hold is an error, unless there is a list of `skipped` to put it in. */
PRIVATE Outcome rules_apply(Call *call, Tracking *tracking, Recording recording, JsonList *skipped);

/* The same for a table as it stands, with the settings that it has. */
PRIVATE Outcome rules_refresh(Call *call, const char *table, Recording recording);

/* If the call has failed for a reason that lies in the table, and `skipped` is not NULL, moves the
 * error there and returns true. */
PRIVATE bool rules_skip_fault(Call *call, JsonList *skipped, const char *table);

/* The objects that a planned rule should have. `type` is "index" or "trigger". `renames` are
 * those of the table's columns that are yet to be followed, or NULL. A rule holds through the
 * rename of a column that it was not declared with, so its witness is expected to show that rename.
 */
PRIVATE Object *rule_objects(Call *call, const Rule *rule, const char *type, const Rename *renames);

/* Drops a rule with its objects, and records that. */
PRIVATE void rule_remove(Call *call, const Rule *rule, const char *table);

PRIVATE void rule_record_event(Call *call, const char *kind, const Rule *rule, const char *table);

/* A statement of the rows that break a planned rule: the key, and how. NULL if none can. */
PRIVATE sqlite3_stmt *rule_violations(Call *call, const Rule *rule);

#endif
