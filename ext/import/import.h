/* Importing transcripts. */
#ifndef BEHALF_IMPORT_IMPORT_H
#define BEHALF_IMPORT_IMPORT_H

#include "base/base.h"

PRIVATE void import_register(Call *call); /* behalf_import */

#endif
