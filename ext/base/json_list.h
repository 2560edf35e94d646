/* A JSON array that grows. SQLite writes its items, and the objects that hold such arrays. */
#ifndef BEHALF_BASE_JSON_LIST_H
#define BEHALF_BASE_JSON_LIST_H

#include "base/names.h"

/* A list belongs to the call as it stood when the list was made, so it outlasts the unwinding
 * after each table. */
typedef sqlite3_str JsonList;

PRIVATE JsonList *json_list_new(Call *call);

PRIVATE void json_list_add(Call *call, JsonList *list, const char *text);

/* Adds an item that is JSON already. */
PRIVATE void json_list_add_json(Call *call, JsonList *list, const char *json);

/* Adds {"table":...,"reason":...}. */
PRIVATE void json_list_add_skipped(Call *call, JsonList *list, const char *table,
                                   const char *reason);

/* The array as JSON; "" on failure. */
PRIVATE const char *json_list_text(Call *call, JsonList *list);

/* The names as a JSON array; "" on failure. */
PRIVATE const char *json_of_names(Call *call, Names names);

#endif
