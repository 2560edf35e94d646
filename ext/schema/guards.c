#include "schema/guards.h"

#include "schema/parts.h"

Object *guards_lift(Call *call, const char *tables) {
  Names names = query_names(call, SQL(triggers_on_tables), "t", tables);
  Object *lifted = parts_render(call);
  for (Object **link = &lifted; *link;) {
    Object *object = *link;
    if (names_have(names, object->name)) {
      object_drop(call, "trigger", object->name);
      link = &object->next;
    } else {
      *link = object->next;
    }
  }
  return lifted;
}

void guards_restore(Call *call, const Object *lifted) {
  for (; lifted; lifted = lifted->next) object_create(call, lifted);
}
