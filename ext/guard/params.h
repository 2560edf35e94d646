/* The option `params` of behalf_run: a JSON array for ? and ?1, or an object for :name, @name and
 * $name. */
#ifndef BEHALF_GUARD_PARAMS_H
#define BEHALF_GUARD_PARAMS_H

#include "base/base.h"
#include "base/map.h"

typedef struct Params {
  Arena arena;
  Map named;
  sqlite3_value **listed;
  int count;
  int taken; /* each bare ? takes the next of the list, through all the statements */
  int used;  /* the highest that any parameter has had */
} Params;

/* `json` may be NULL. Returns NULL on failure. */
PRIVATE Params *params_read(Call *call, const char *json);

/* A parameter with no value is an error. */
PRIVATE void params_bind(Call *call, Params *params, sqlite3_stmt *stmt, const char *sql);

/* Fails if the list has values left over, and makes it ready to be used again. */
PRIVATE void params_finish(Call *call, Params *params);

#endif
