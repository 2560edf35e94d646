/* All of `base`, for the other subjects. Start reading at call.h. */
#ifndef BEHALF_BASE_BASE_H
#define BEHALF_BASE_BASE_H

#include <string.h>

#include "base/arena.h"
#include "base/cache.h"
#include "base/call.h"
#include "base/empty_table.h"
#include "base/function.h"
#include "base/json_list.h"
#include "base/names.h"
#include "base/options.h"
#include "base/pieces.h"
#include "base/pragma.h"
#include "base/query.h"
#include "base/rows.h"
#include "base/savepoint.h"
#include "base/sha256.h"
#include "base/template.h"
#include "base/text.h"
#include "base/time.h"
#include "base/token.h"
#include "base/uuid.h"
#include "base/value.h"

#endif
