/* Making the file's triggers and indexes agree with a table's rules. The call has begun to write.
 */
#ifndef BEHALF_RULES_APPLY_H
#define BEHALF_RULES_APPLY_H

#include "capture/capture.h"
#include "rules/rule.h"
#include "schema/objects.h"

typedef enum Recording {
  KEEP_RECORDING, /* if the table is tracked, or a rule needs it to be */
  START_RECORDING,
  COMPARE_ROWS, /* as KEEP_RECORDING, and with history even if the triggers are in place */
} Recording;

/* Brings the table's rules and its recording in line with `tracking`, and puts its triggers in
 * order. */
Outcome rules_apply(Call *call, Tracking *tracking, Recording recording);

/* The same for a table as it stands, with the settings that it has. */
Outcome rules_refresh(Call *call, const char *table, Recording recording);

/* The objects that a planned rule should have. `type` is "index" or "trigger". */
Object *rule_objects(Call *call, const Rule *rule, const char *type);

/* Drops those that it has. */
void rule_drop_objects(Call *call, const Rule *rule, const char *type);

/* A statement of the rows that break a planned rule: the key, and how. NULL if none can. */
sqlite3_stmt *rule_violations(Call *call, const Rule *rule);

#endif
