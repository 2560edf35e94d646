/* Keeping the rowids by which history knows the rows of a table with no primary key, and noticing
 * when a copy has changed them. sql/capture/stored/rowids.sql says how. */
#ifndef BEHALF_CAPTURE_ROWIDS_H
#define BEHALF_CAPTURE_ROWIDS_H

#include "capture/registry.h"

/* Whether rows may have been renumbered since history was last compared with the table. */
PRIVATE bool rowids_in_doubt(Call *call, const Tracking *tracking);

/* The lowest key whose live row may not be the one that history has under it; INT64_MAX if there is
 * none. Where the rowids are in doubt, this reads the whole table. */
PRIVATE sqlite3_int64 rowids_first_moved(Call *call, const Tracking *tracking,
                                         const Fields *description);

/* Ends the doubt. The caller has closed the history of every row that may have moved. */
PRIVATE void rowids_keep(Call *call, const Tracking *tracking);

#endif
