/* A JSON array that grows, for the summaries that functions return. */
#ifndef BEHALF_BASE_JSON_LIST_H
#define BEHALF_BASE_JSON_LIST_H

#include "base/call.h"

/* The items of a JSON array. It belongs to the call as it stood when the list was made, so it
 * outlasts the unwinding after each table. */
typedef sqlite3_str JsonList;

JsonList *json_list_new(Call *call);

void json_list_add(Call *call, JsonList *list, const char *text);

/* Adds an item that is JSON already. */
void json_list_add_json(Call *call, JsonList *list, const char *json);

/* Adds {"table":...,"reason":...}. */
void json_list_add_skipped(Call *call, JsonList *list, const char *table, const char *reason);

/* The items, without their brackets. */
const char *json_list_items(Call *call, JsonList *list);

#endif
