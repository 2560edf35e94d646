/* behalf_import(). */
#ifndef BEHALF_IMPORT_FUNCTIONS_H
#define BEHALF_IMPORT_FUNCTIONS_H

#include "base/function.h"

extern const Function import_functions[];

#endif
