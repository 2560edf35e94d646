/* The tables, indexes, views and triggers that a template creates, set beside those in the file. */
#ifndef BEHALF_SCHEMA_OBJECTS_H
#define BEHALF_SCHEMA_OBJECTS_H

#include "base/names.h"
#include "base/template.h"

typedef enum ObjectState { OBJECT_MISSING, OBJECT_ALTERED, OBJECT_INTACT } ObjectState;

typedef struct Object {
  const char *type; /* "table", "index", "view" or "trigger" */
  const char *name;
  const char *sql;
  ObjectState state;
  struct Object *next;
} Object;

/* The objects that the template creates, in order, with their state in the call's database. */
Object *objects_inspect(Call *call, Sql template_name, const Record *record);

bool objects_intact(const Object *objects);

/* The object of that name, or NULL. */
const Object *objects_find(const Object *objects, const char *name);

/* Whether each of the names is that of one of the objects. */
bool objects_cover(const Object *objects, Names names);

void object_create(Call *call, const Object *object);
void object_drop(Call *call, const char *type, const char *name);

#endif
