/* behalf_script: plain SQL that gives another file this file's set-up. sql/script/script.sql is its
 * outline, and the C only fills that template's fields. */
#ifndef BEHALF_SCRIPT_SCRIPT_H
#define BEHALF_SCRIPT_SCRIPT_H

#include "schema/objects.h"

PRIVATE void script_register(Call *call);

/* The pieces that a script installs if its source has `present`. */
PRIVATE Pieces script_pieces(Pieces present);

/* Sets the fields that are about our own objects. */
PRIVATE void script_describe_schema(Call *call, Fields *script, Pieces pieces);

#endif
