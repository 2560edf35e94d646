/* Sealing. docs/seals.md specifies the hashes. */
#ifndef BEHALF_SEAL_SEAL_H
#define BEHALF_SEAL_SEAL_H

#include "base/function.h"

PRIVATE void seal_register(Call *call); /* behalf_seal */

#endif
