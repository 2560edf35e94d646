/* A tracked table as the record that fills the templates of sql/capture and sql/queries. */
#ifndef BEHALF_CAPTURE_DESCRIBE_H
#define BEHALF_CAPTURE_DESCRIBE_H

#include "base/template.h"
#include "capture/registry.h"

/* Returns NULL on failure. */
Record *describe(Call *call, const Tracking *tracking);

/* Whether the column's values, and not only its changes, are in the log. */
bool describe_is_readable(const Tracking *tracking, int index);

/* The highest part that any column is in. */
int describe_last_part(const Tracking *tracking);

#endif
