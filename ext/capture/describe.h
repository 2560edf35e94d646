/* A tracked table as the record that fills the templates of sql/capture and sql/queries. */
#ifndef BEHALF_CAPTURE_DESCRIBE_H
#define BEHALF_CAPTURE_DESCRIBE_H

#include "base/template.h"
#include "capture/registry.h"

/* Returns NULL on failure. */
Record *describe(Call *call, const Tracking *tracking);

/* Sets the fields that every mention of a column has. Returns `record`. */
Record *describe_column(Call *call, Record *record, const Tracking *tracking, const Column *column);

/* Adds the `identities`: the key and the UNIQUE indexes by which a REPLACE finds the row that it
 * overwrites. */
void describe_identities(Call *call, Record *record, const Tracking *tracking);

/* Whether the column's values, and not only its changes, are in the log. */
bool describe_is_readable(const Tracking *tracking, int index);

/* The highest part that any column is in. */
int describe_last_part(const Tracking *tracking);

#endif
