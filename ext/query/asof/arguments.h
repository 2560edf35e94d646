/* The arguments of CREATE VIRTUAL TABLE ... USING behalf_asof. */
#ifndef BEHALF_QUERY_ASOF_ARGUMENTS_H
#define BEHALF_QUERY_ASOF_ARGUMENTS_H

#include "base/call.h"

/* Without their quotes; NULL where absent. At most one of `seq`, `time` and `turn` is set. */
typedef struct Arguments {
  const char *table, *seq, *time, *turn, *session;
} Arguments;

/* Reads what stands between the parentheses. The texts belong to the call. */
PRIVATE Arguments arguments_read(Call *call, int count, const char *const *texts);

static inline bool arguments_have_point(const Arguments *arguments) {
  return arguments->seq || arguments->time || arguments->turn;
}

#endif
