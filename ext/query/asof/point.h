/* From a seq, a time or a turn to the last entry of the log that an as-of table takes in. */
#ifndef BEHALF_QUERY_ASOF_POINT_H
#define BEHALF_QUERY_ASOF_POINT_H

#include "query/asof/arguments.h"
#include "query/asof/shape.h"

/* When a table was tracked. */
typedef struct Timeline Timeline;

/* Returns NULL on failure. */
PRIVATE Timeline *timeline_load(Call *call, const Shape *shape);

/* Both fail for a point at which the table was not tracked. A point never splits a change. */

PRIVATE sqlite3_int64 point_of_arguments(Call *call, const Timeline *timeline,
                                         const Arguments *arguments);

/* A number is a seq, and any other text is a time. */
PRIVATE sqlite3_int64 point_of_value(Call *call, const Timeline *timeline, sqlite3_value *value);

#endif
